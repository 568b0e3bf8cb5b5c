"""The flags that describe a user's files, shared by every command that reads them."""

from inspect import Parameter, Signature
from typing import Annotated, Any, Literal

from typer import Option

from graphnas.cli.flags import flag_group
from graphnas.data.layout import Layout


def _text(name: str, metavar: str, meaning: str) -> tuple[str, Any]:
    return name, Annotated[str | None, Option(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)]


_FLAGS = [
    _text("nodes", "FILE", "The nodes file, if it is not nodes.csv."),
    _text("edges", "FILE", "The edges file, if it is not edges.csv."),
    _text("id_column", "NAME", "The column of node ids."),
    _text("label_column", "NAME", "The column to predict."),
    _text("split_column", "NAME", "The column that says train, val or test."),
    _text("source_column", "NAME", "The column of each edge's one end."),
    _text("target_column", "NAME", "The column of each edge's other end."),
    _text("weight_column", "NAME", "The column of edge weights."),
    ("ignore", Annotated[list[str], Option(metavar="NAME", help="Leave out a column. May be repeated.")]),
    ("categorical", Annotated[list[str], Option(metavar="NAME", help="A column of categories. May be repeated.")]),
    ("no_header", Annotated[bool, Option("--no-header", help="Neither file has a header: columns are 1, 2, ...")]),
    ("no_edge_header", Annotated[bool, Option("--no-edge-header", help="Only the edges file has no header.")]),
    ("decimal", Annotated[Literal["point", "comma"] | None, Option(help="The decimal mark, if it is unclear.")]),
    _text("text_encoding", "NAME", "The files' encoding, such as cp1252, if it is not Unicode."),
    _text("split_file", "FILE", "An .npz with train_mask, val_mask and test_mask."),
    ("split_index", Annotated[int, Option(min=0, help="Which split, where the masks hold several.")]),
]
_PARAMETERS = [
    Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(Layout, name), annotation=annotation)
    for name, annotation in _FLAGS
]
with_layout_flags = flag_group("layout", Layout, Signature(_PARAMETERS))
