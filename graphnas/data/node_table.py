"""The nodes file."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphnas.data.cells import read_column, read_numbers
from graphnas.data.encoding import Categories, Column, Encoder, Encoding
from graphnas.data.given_split import mask_set
from graphnas.data.layout import Layout
from graphnas.data.limits import check_size
from graphnas.data.roles import NODE_ROLES, find_roles, ignored, is_identifier, is_like_a_label, missing_role, require
from graphnas.data.table import Table
from graphnas.data.text import name_key
from graphnas.errors import InputError

TOTALS = ("total", "totals", "grand total")


def node_roles(table: Table, layout: Layout, encoding: Encoding | None) -> dict[str, str]:
    """The id, label and split columns. With a model's `encoding`, only the id is needed."""
    features = {table.find(encoder.name) or "" for encoder in encoding.encoders} if encoding else set()
    wanted = ("id", "label") if encoding else NODE_ROLES
    roles = find_roles(table, wanted, layout, encoding.roles if encoding else {}, features)
    if not table.has_header:
        roles.setdefault("id", "1")
        if not encoding and (last := str(len(table.columns))) not in roles.values():
            roles.setdefault("label", last)
    for role in ("id",) if encoding else ("id", "label"):
        if role not in roles:
            raise missing_role(table, role, "--no-header")
    return roles


def sorted_by_id(table: Table, name: str) -> tuple[Table, pa.Array]:
    """The table and its ids in an order that does not depend on the file's: shorter ids first, so 9 precedes 10."""
    check_size(table.path, nodes=len(table))
    if not len(table):
        raise InputError(f"{table.path} has a header but no rows.")
    ids = table.text(name).combine_chunks()
    if (blank := pc.equal(ids, "").to_numpy(zero_copy_only=False)).any():
        raise table.error(blank, name, "is blank, and every node needs an id.")
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    order = pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")]).to_numpy().astype(np.int64)
    table, ids = table.reordered(order), ids.take(order)
    if (repeats := np.append(False, pc.equal(ids[1:], ids[:-1]).to_numpy(zero_copy_only=False))).any():
        first = table.position(np.flatnonzero(repeats)[order[repeats].argmin()] - 1)
        raise table.error(repeats, name, f"repeats the id on {first}. A node has one row, and one label at most.")
    return table, ids


def check_no_totals(table: Table, name: str, suspects: np.ndarray) -> None:
    """A spreadsheet's row of totals would pass for a node with neither label nor edges, and skew the scaling."""
    if (totals := suspects & pc.is_in(pc.utf8_lower(table.text(name)), pa.array(TOTALS)).to_numpy()).any():
        raise table.error(totals, name, "looks like a row of totals, not a node. Remove the row.")


def feature_columns(table: Table, roles: Mapping[str, str], layout: Layout) -> tuple[dict[str, Column], set[str]]:
    """Every column that may give features, and the names of those that the user called categorical."""
    categorical = {require(table, name, "--categorical") for name in layout.categorical}
    spoken_for = {*map(roles.get, NODE_ROLES), *ignored(table, layout)}

    def is_feature(name: str) -> bool:
        return not (is_identifier(name) or mask_set(name) or _repeats_label(table, name, roles["label"]))

    names = [name for name in table.columns if name not in spoken_for and (name in categorical or is_feature(name))]
    check_size(table.path, values=len(table) * len(names))
    return {name: table.words(name) if name in categorical else read_column(table, name) for name in names}, categorical


def _repeats_label(table: Table, name: str, label: str) -> bool:
    """`label_name`, or a `y` that numbers the classes, beside `label` would hand the model the answer."""
    if _stem(name) == _stem(label):
        return True
    if not is_like_a_label(name, label) or pa.types.is_nested(table.columns[name].type):
        return False
    labels, values = table.text(label), table.text(name)
    pairs = pa.table({"label": labels, "value": values}).filter(pc.not_equal(labels, ""))
    pairs = pairs.group_by(pairs.column_names, use_threads=False).aggregate([])
    return all(len(column.unique()) == len(pairs) for column in pairs.columns)


def _stem(name: str) -> str:
    return re.sub(r"(?<=.)(id|idx|index|code|name|text|str)$", "", name_key(name))


def column_for(table: Table, encoder: Encoder) -> Column:
    name = require(table, encoder.name, "a feature that the model was trained with")
    return table.words(name) if isinstance(encoder, Categories) else read_numbers(table, name)
