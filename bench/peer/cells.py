"""The cell space in PyG."""

import torch
from torch import Tensor, nn
from torch_geometric import nn as gnn

from bench.peer.inputs import Inputs, drop
from bench.peer.layers import Local, Stock, arma
from graphnas.ops import ACTIVATIONS
from graphnas.spaces.cell import CellRecipe


class _Zeroize(nn.Module):
    def forward(self, x: Tensor, graph: Inputs) -> Tensor:
        return torch.zeros_like(x)


def _operation(name: str, width: int, expert: bool) -> nn.Module:
    if name.startswith("gat_"):
        return Stock(gnn.GATConv(width, width, int(name.removeprefix("gat_")), concat=False))
    return {
        "identity": lambda: Local(nn.Identity()),
        "zeroize": lambda: _Zeroize(),
        "arma": lambda: arma(width, width, 1, "relu", expert),
        "gcn": lambda: Stock(gnn.GCNConv(width, width, cached=True)),
        "cheb": lambda: Stock(gnn.ChebConv(width, width, K=2)),
        "sage": lambda: Stock(gnn.SAGEConv(width, width)),
        "sgc": lambda: Stock(gnn.SGConv(width, width)),
    }[name]()


class Cell(nn.Module):
    def __init__(self, recipe: CellRecipe, fan_ins: list[int], expert: bool) -> None:
        super().__init__()
        self.shape = recipe.shape
        self.stems = nn.ModuleList(nn.Linear(fan_in, recipe.hidden) for fan_in in fan_ins)
        self.operations = nn.ModuleList(_operation(name, recipe.hidden, expert) for _, name in self.shape.nodes)

    def forward(self, before: Tensor, last: Tensor, graph: Inputs) -> Tensor:
        states = [self.stems[0](before), self.stems[1](last)]
        for (source, _), operation in zip(self.shape.nodes, self.operations, strict=True):
            states.append(operation(states[source], graph))
        if self.shape.readout == "concat":
            out = torch.cat(states[2:], 1)
        else:
            stack = torch.stack(states[2:])
            out = stack.sum(0) if self.shape.readout == "add" else stack.prod(0)
        return ACTIVATIONS[self.shape.activation](out)


class Cells(nn.Module):
    def __init__(self, recipe: CellRecipe, features: int, classes: int, expert: bool) -> None:
        super().__init__()
        outputs = recipe.hidden * (len(recipe.shape.nodes) if recipe.shape.readout == "concat" else 1)
        widths = [features, features, *[outputs] * recipe.cells]
        self.cells = nn.ModuleList(Cell(recipe, widths[i : i + 2], expert) for i in range(recipe.cells))
        self.head, self.dropout = nn.Linear(outputs, classes), recipe.dropout

    def forward(self, graph: Inputs) -> Tensor:
        before = last = drop(graph.x, self.dropout, self.training)
        for cell in self.cells:
            before, last = last, cell(before, last, graph)
        return self.head(last)
