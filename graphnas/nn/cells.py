"""The cell network of GraphNAS (Gao et al. 2020, Section 3.4)."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.network import Network
from graphnas.nn.operations import GRAPH_OPERATIONS
from graphnas.nn.weights import Affine
from graphnas.sampling.block import SPARSE_COST, Block
from graphnas.sampling.field import Field

READOUTS = ("add", "multiply", "concat")


class CellShape(NamedTuple):
    """States 0 and 1 are the cell's inputs. Node i, which is state i + 2, applies its operation to an earlier state."""

    nodes: tuple[tuple[int, str], ...]
    readout: str
    activation: str


def _levels(shape: CellShape, level: int) -> dict[int, int]:
    """The field level at which each state is needed for an output at `level`. States without effect are left out."""
    if shape.readout == "multiply" and any(name == "zeroize" for _, name in shape.nodes):
        return {}
    levels = dict.fromkeys(range(2, len(shape.nodes) + 2), level)
    for state, (source, name) in reversed(list(enumerate(shape.nodes, 2))):
        if name != "zeroize":
            levels[source] = max(levels.get(source, 0), levels[state] + (name in GRAPH_OPERATIONS))
    return levels


class Cell(nn.Module):
    """activation(readout(nodes)), after an affine stem has brought each input to `width`."""

    def __init__(self, shape: CellShape, inputs: tuple[int, int], width: int, level: int) -> None:
        super().__init__()
        self.shape, self.width, self.level, self.levels = shape, width, level, _levels(shape, level)
        self.stems = nn.ModuleDict({str(i): Affine(inputs[i], width) for i in (0, 1) if i in self.levels})
        self.operations = nn.ModuleDict()
        for state, (_, name) in enumerate(shape.nodes, 2):
            if state in self.levels and name in GRAPH_OPERATIONS:
                self.operations[str(state)] = GRAPH_OPERATIONS[name](width, width)

    def forward(self, inputs: Sequence[ops.Rows | None], field: Field) -> Tensor:
        rows = field.size(self.level)
        if not self.levels:
            return ops.activate(field.placement.zeros(rows, self.width), self.shape.activation)
        states, folded = {}, {}
        for i, x in enumerate(inputs):
            if x is None or i not in self.levels:
                continue
            x = ops.first_rows(x, field.size(self.levels[i]))
            if self._folding_pays(i, x, field):
                folded[i] = x
            else:
                states[i] = self.stems[str(i)](x)
        for state, (source, name) in enumerate(self.shape.nodes, 2):
            level, stem = self.levels[state], self.stems[str(source)] if source in folded else None
            if name == "zeroize":
                states[state] = field.placement.zeros(field.size(level), self.width)
                continue
            x = ops.first_rows(folded[source] if stem else states[source], field.size(level + (name != "identity")))
            if name == "identity":
                states[state] = stem(x) if stem else x
            else:
                states[state] = self.operations[str(state)](x, field.blocks[level], stem)
        nodes = [ops.first_rows(x, rows) for state, x in states.items() if state >= 2]
        if self.shape.readout == "concat":
            return ops.activate(torch.cat(nodes, 1), self.shape.activation)
        combine = operator.add if self.shape.readout == "add" else operator.mul
        return ops.activate(reduce(combine, nodes), self.shape.activation)

    def _folding_pays(self, source: int, x: ops.Rows, field: Field) -> bool:
        """Whether multiplying the stem into each of its readers' weights takes fewer multiply-adds than applying it."""
        if any(type(block) is not Block for block in field.blocks):  # a history must mean the same in every batch
            return False
        rows, inputs = x.shape
        reading = rows * inputs if isinstance(x, Tensor) else SPARSE_COST * x.pattern.num_edges
        applied, folded = reading, 0
        for state, (read, name) in enumerate(self.shape.nodes, 2):
            if read == source and name in GRAPH_OPERATIONS:
                matrices = sum(w.numel() for w in self.operations[str(state)].parameters()) // self.width**2
                applied += matrices * field.size(self.levels[state]) * self.width
                folded += matrices * (reading + inputs * self.width)
            elif read == source and name == "identity":
                folded += reading
        return folded < applied


class CellNetwork(Network):
    """Dropout on the features, cells of one shape that each read the two outputs before them, and an affine head.

    The features stand in for the outputs before the first cell. Cells and stems that cannot reach the logits are
    not built, and each state is computed only for the rows that need it.
    """

    def __init__(self, shape: CellShape, features: int, classes: int, width: int, count: int, dropout: float) -> None:
        super().__init__()
        outputs = width * len(shape.nodes) if shape.readout == "concat" else width
        cells, levels = {}, {count - 1: 0}
        for place in reversed(range(count)):
            if place in levels:
                inputs = features if place < 2 else outputs, features if place < 1 else outputs
                cells[place] = cell = Cell(shape, inputs, width, levels[place])
                for i in map(int, cell.stems):
                    levels[place - 2 + i] = max(levels.get(place - 2 + i, 0), cell.levels[i])
        self.places = sorted(cells)
        self.cells = nn.ModuleList(cells[place] for place in self.places)
        self.head, self.dropout = Affine(outputs, classes), dropout
        self.hops = max(level for cell in cells.values() for level in (cell.level, *cell.levels.values()))

    def forward(self, field: Field) -> Tensor:
        features = ops.dropout(field.features, self.dropout, self.training)
        outputs: dict[int, ops.Rows] = {-2: features, -1: features}
        for place, cell in zip(self.places, self.cells, strict=True):
            outputs[place] = cell([outputs.get(place - 2), outputs.get(place - 1)], field)
        return self.head(outputs[self.places[-1]])
