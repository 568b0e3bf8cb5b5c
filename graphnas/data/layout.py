"""What the user says about their files, where the usual names and forms do not apply."""

from dataclasses import dataclass
from typing import Literal

from graphnas.errors import InputError


@dataclass(frozen=True)
class Layout:
    """Each field is the command-line flag of the same name. Files are looked for in the data folder first."""

    nodes: str | None = None
    edges: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    split_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    no_header: bool = False
    no_edge_header: bool = False
    decimal: Literal["point", "comma"] | None = None
    text_encoding: str | None = None
    split_file: str | None = None
    split_index: int = 0

    def __post_init__(self) -> None:
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f"decimal must be 'point' or 'comma', not {self.decimal!r}")
        for field in ("ignore", "categorical"):  # given as one name, or as a list
            names = getattr(self, field)
            object.__setattr__(self, field, (names,) if isinstance(names, str) else tuple(names))
