"""Which column of a table holds what."""

from collections.abc import Collection, Mapping

from graphnas.data.layout import Layout
from graphnas.data.table import Table
from graphnas.data.text import listed, name_key
from graphnas.errors import InputError

NODE_ROLES = ("id", "label", "split")
EDGE_ROLES = ("source", "target", "weight")
ROW_NUMBERS = {"unnamed", "unnamed0", "indexlevel0", "index", "idx"}
"""What pandas and R call the row numbers that they write."""

USUAL_NAMES = {
    "id": "id nodeid node vertex vertexid nid",
    "label": "label labels class classlabel nodelabel target",
    "split": "split",
    "source": "source src from sourceid srcid fromid sourcenode fromnode fromnodeid node1 id1",
    "target": "target dst dest destination to tgt targetid dstid toid targetnode tonode tonodeid node2 id2",
    "weight": "weight weights edgeweight",
}
LESS_USUAL_NAMES = {
    "id": "name nodename key " + " ".join(ROW_NUMBERS),
    "label": "y category classname",
    "split": "subset partition set",
    "source": "u start head",
    "target": "v end tail",
    "weight": "w wt strength",
}
"""These count only where no usual name occurs: beside `label`, a column called `y` is a feature."""


def find_roles(
    table: Table, roles: Collection[str], layout: Layout, remembered: Mapping[str, str], taken: Collection[str] = ()
) -> dict[str, str]:
    """The column of each role that has one: by flag, else the name a model was trained with, else a usual name."""
    found: dict[str, str] = {}
    for role in roles:
        if (flagged := getattr(layout, f"{role}_column")) is not None:
            found[role] = require(table, flagged, f"--{role}-column")
        elif role in remembered and (name := table.find(remembered[role])):
            found[role] = name
    if len(set(found.values())) < len(found):
        raise InputError(f"{table.path}: the {listed(found)} columns must differ, but are {listed(found.values())}.")
    spoken_for = {*found.values(), *taken, *ignored(table, layout)}
    keys = {name: name_key(name) for name in table.columns if name not in spoken_for}
    for role in (role for role in roles if role not in found):
        usual, less_usual = (
            [name for name, key in keys.items() if key in names[role].split()]
            for names in (USUAL_NAMES, LESS_USUAL_NAMES)
        )
        candidates = usual or less_usual
        if len(candidates) > 1:
            raise InputError(
                f"{table.path}: which column is the {role}, {' or '.join(map(repr, candidates))}? "
                f"Say so with --{role}-column, and pass the other to --ignore if it should not be used."
            )
        if candidates:
            found[role] = candidates[0]
    return found


def missing_role(table: Table, role: str, no_header_flag: str) -> InputError:
    return InputError(
        f"{table.path}: which column is the {role}? The columns are {listed(map(repr, table.columns))}. "
        f"Name it with --{role}-column, or pass {no_header_flag} if the file has no header. A header must be one row."
    )


def require(table: Table, name: str, wanted_by: str) -> str:
    if (column := table.find(name)) is None:
        raise InputError(f"{table.path} has no column {name!r} for {wanted_by}. It has {listed(table.columns)}.")
    return column


def ignored(table: Table, layout: Layout) -> set[str]:
    return {column for name in layout.ignore if (column := table.find(name))}


def is_identifier(name: str) -> bool:
    return name_key(name) in {*ROW_NUMBERS, *USUAL_NAMES["id"].split()}


def is_like_a_label(name: str, label: str) -> bool:
    words = name_key(label), *USUAL_NAMES["label"].split(), *LESS_USUAL_NAMES["label"].split()
    return name_key(name).startswith(words) or name_key(name).endswith(("label", "class"))
