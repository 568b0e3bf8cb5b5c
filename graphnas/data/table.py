"""A file's named columns, and where each row came from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphnas.data.delimited import Delimited
from graphnas.data.encoding import Words
from graphnas.data.layout import Layout
from graphnas.data.limits import check_size
from graphnas.data.text import name_key
from graphnas.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """`text_file` is `None` for Parquet, whose columns keep their types. `order` holds the file's rows as shown."""

    path: Path
    columns: dict[str, pa.ChunkedArray]
    text_file: Delimited | None
    decimal: str | None
    order: np.ndarray | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def has_header(self) -> bool:
        return self.text_file is None or self.text_file.header is not None

    def cells(self, name: str) -> pa.ChunkedArray:
        return self.columns[name] if self.order is None else self.columns[name].take(self.order)

    def text(self, name: str) -> pa.ChunkedArray:
        """The column as trimmed text, empty where a value is missing."""
        cells = self.cells(name)
        if self.text_file:
            return cells
        if pa.types.is_floating(cells.type):
            cells = pc.if_else(pc.is_nan(cells), None, cells)
        try:
            return pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
        except pa.ArrowException as error:
            raise InputError(f"{self.path}: column {name!r} must hold one value a row, not {cells.type}.") from error

    def words(self, name: str) -> Words:
        encoded = self.text(name).combine_chunks().dictionary_encode()
        return Words(encoded.indices.to_numpy(), encoded.dictionary.to_pylist())

    def reordered(self, order: np.ndarray) -> Table:
        return replace(self, order=order)

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs from it just in case or punctuation."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if name_key(column) == name_key(name)]
        return alike[0] if len(alike) == 1 else None

    def position(self, row: int) -> str:
        row = int(row if self.order is None else self.order[row])
        return f"line {self.text_file.line(row)}" if self.text_file else f"row {row + 1}"

    def error(self, bad: np.ndarray, name: str, problem: str) -> InputError:
        """An error about the first of the rows marked `bad`, naming the file, the line and the value."""
        rows = np.flatnonzero(bad)
        row = rows[0] if self.order is None else rows[self.order[rows].argmin()]
        value = str(self.cells(name)[row].as_py())
        value = value if len(value) <= 60 else value[:60] + "..."
        others = f" ({len(rows) - 1:,} more like it.)" if len(rows) > 1 else ""
        return InputError(f"{self.path}, {self.position(row)}: {value!r} in column {name!r} {problem}{others}")


def read_table(path: Path, layout: Layout, has_header: bool) -> Table:
    """Without a header, the columns are called 1, 2, 3 and so on."""
    text_file = None
    if path.suffix.lower() in (".parquet", ".pq"):
        names, columns = _read_parquet(path)
    else:
        text_file = Delimited.open(path, has_header, layout.text_encoding)
        check_size(path, features=text_file.width)
        names, columns = text_file.header or [""] * text_file.width, text_file.read()
    while text_file and len(names) > 1 and not names[-1] and _is_blank(columns[-1]):
        names, columns = names[:-1], columns[:-1]
    if text_file and not has_header:
        names = [str(number + 1) for number in range(len(names))]
    return Table(path, dict(zip(_distinct(names), columns, strict=True)), text_file, layout.decimal)


def _read_parquet(path: Path) -> tuple[list[str], list[pa.ChunkedArray]]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(path, bytes=sum(group.total_byte_size for group in groups))
            check_size(path, values=file.metadata.num_rows * file.metadata.num_columns)
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    # pandas stores an index of consecutive numbers as a note, not as a column.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"]:
            table = table.append_column(index["name"], [np.arange(index["start"], index["stop"], index["step"])])
    if not table.num_columns:
        raise InputError(f"{path} is empty.")
    return table.column_names, table.columns


def _is_blank(column: pa.ChunkedArray) -> bool:
    return len(column) > 0 and pc.all(pc.equal(column, "")).as_py()


def _distinct(names: list[str]) -> Iterable[str]:
    seen: Counter[str] = Counter()
    for number, given in enumerate(names, 1):
        name = given or ("(unnamed)" if number == 1 else f"(column {number})")
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"
