"""PyG's layers, called as `layer(x, graph)`."""

from torch import Tensor, nn
from torch_geometric import nn as gnn

from bench.peer.inputs import Inputs
from graphnas.ops import ACTIVATIONS


class Stock(nn.Module):
    """A stock layer. The expert hands it the graph as a sparse matrix, where that is faster."""

    def __init__(self, conv: nn.Module) -> None:
        super().__init__()
        self.conv, self.gains_by_matrix = conv, not isinstance(conv, gnn.GATConv | gnn.ChebConv)

    def forward(self, x: Tensor, graph: Inputs) -> Tensor:
        return self.conv(x, graph.adjacency if graph.expert and self.gains_by_matrix else graph.edge_index)


class SparseArma(nn.Module):
    """One-step `ARMAConv` written out, since the stock layer takes neither sparse features nor a sparse graph."""

    def __init__(self, fan_in: int, width: int, stacks: int, activation: str) -> None:
        super().__init__()
        self.stacks, self.activation = stacks, ACTIVATIONS[activation]
        self.linear = nn.Linear(fan_in, 2 * stacks * width, bias=False)
        bound = (6 / (fan_in + width)) ** 0.5
        nn.init.uniform_(self.linear.weight, -bound, bound)
        self.bias = nn.Parameter(self.linear.weight.new_zeros(stacks * width))

    def forward(self, x: Tensor, graph: Inputs) -> Tensor:
        spread, own = self.linear(x).chunk(2, 1)
        out = self.activation(graph.normalised_adjacency @ spread + own + self.bias)
        return out.unflatten(1, (self.stacks, -1)).mean(1)


def arma(fan_in: int, width: int, stacks: int, activation: str, expert: bool) -> nn.Module:
    if expert:
        return SparseArma(fan_in, width, stacks, activation)
    return Stock(gnn.ARMAConv(fan_in, width, stacks, act=ACTIVATIONS[activation]))


class Local(nn.Module):
    """A module that does not read the graph."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, x: Tensor, graph: Inputs) -> Tensor:
        return self.module(x)
