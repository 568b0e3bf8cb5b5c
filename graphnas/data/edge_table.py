"""The edges file."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphnas.data.build import Edges, are_weights
from graphnas.data.cells import is_numeric, read_numbers
from graphnas.data.layout import Layout
from graphnas.data.limits import check_size
from graphnas.data.roles import EDGE_ROLES, find_roles, ignored, is_identifier, missing_role, require
from graphnas.data.table import Table
from graphnas.data.text import name_key
from graphnas.errors import InputError

ENDS = ("source", "target")
NOT_WEIGHTS = {"edgeid", "key", "label", "type", "edgetype", "time", "timestamp", "ts", "date", "year"}
COLUMNS_TRIED_AS_IDS = 20


@dataclass(frozen=True, eq=False)
class EdgeTable:
    """`nodes` is the node table in its final order, and `ids` its ids."""

    table: Table
    nodes: Table
    ids: pa.Array

    def roles(self, layout: Layout, trained_with: Mapping[str, str] | None) -> dict[str, str]:
        table = self.table
        roles = find_roles(table, EDGE_ROLES, layout, trained_with or {})
        free = [name for name in table.columns if name not in {*roles.values(), *ignored(table, layout)}]
        unnamed = [end for end in ENDS if end not in roles]
        # Direction plays no part, so two columns that are left over can be the ends whatever they are called.
        if not table.has_header or (len(free) == len(unnamed) and not self._names_a_node(free)):
            roles |= dict(zip(unnamed, free, strict=False))
        for end in ENDS:
            if end not in roles:
                raise missing_role(table, end, "--no-edge-header")
        if trained_with is None:
            self._check_no_weight_is_missed([name for name in free if name not in roles.values()], roles)
        elif "weight" not in trained_with:
            if "weight" in roles:
                raise InputError(
                    f"{table.path}: the model was trained without edge weights, so it cannot use column "
                    f"{roles['weight']!r}. To predict without them, pass it to --ignore."
                )
        elif "weight" not in roles:
            require(table, trained_with["weight"], "the weights that the model was trained with")
        return roles

    def edges(self, roles: Mapping[str, str]) -> Edges:
        check_size(self.table.path, edges=len(self.table))
        # One look-up for both ends builds the table of ids once.
        both = pa.chunked_array([chunk for end in ENDS for chunk in self.table.text(roles[end]).chunks], pa.string())
        sources, targets = pc.index_in(both, self.ids).fill_null(-1).to_numpy().reshape(2, -1)
        if (unknown := (sources < 0) | (targets < 0)).any():
            end, bad = ("source", sources < 0) if sources[unknown.argmax()] < 0 else ("target", targets < 0)
            raise self.table.error(bad, roles[end], f"is not an id in {self.nodes.path}.{self._id_hint(both)}")
        return Edges(sources, targets, self._weights(roles["weight"]) if "weight" in roles else None)

    def _weights(self, name: str) -> np.ndarray:
        weights = read_numbers(self.table, name)
        if (bad := ~are_weights(weights).all(axis=1) | (weights.shape[1] != 1)).any():
            raise self.table.error(bad, name, "is not a number from 0 to 1e30. To do without weights, use --ignore.")
        return weights[:, 0]

    def _check_no_weight_is_missed(self, unused: list[str], roles: Mapping[str, str]) -> None:
        for name in [] if "weight" in roles else unused:
            if not is_identifier(name) and name_key(name) not in NOT_WEIGHTS and is_numeric(self.table, name):
                raise InputError(
                    f"{self.table.path}: is column {name!r} the edges' weight? "
                    "Pass it to --weight-column if so, and to --ignore if not."
                )

    def _names_a_node(self, names: list[str]) -> bool:
        """Whether the header may really be the first edge."""
        return pc.any(pc.is_in(self.ids, pa.array(names, pa.string()))).as_py()

    def _id_hint(self, ends: pa.ChunkedArray) -> str:
        sample = ends[:: max(1, len(ends) // 1000)]
        for name in list(self.nodes.columns)[:COLUMNS_TRIED_AS_IDS]:
            if pa.types.is_nested(self.nodes.columns[name].type):
                continue
            values = self.nodes.text(name).unique()
            is_other_key = len(values) == len(self.ids) and not values.equals(self.ids)
            if is_other_key and pc.all(pc.is_in(sample, values)).as_py():
                return f" The edges seem to use its column {name!r}: pass that to --id-column."
        return " Ids are text: 7, 07 and 7.0 all differ."
