"""The macro space in PyG."""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.typing import OptTensor
from torch_geometric.utils import softmax, spmm

from bench.peer.inputs import Inputs, drop
from graphnas.nn.macro import LayerShape
from graphnas.ops import ACTIVATIONS
from graphnas.spaces.macro import MacroRecipe

Softmax = Literal["target", "source"]
"""Attention is normalised over the edges that enter a target, or, as in GraphNAS's release, that leave a source."""


class MacroLayer(MessagePassing):
    def __init__(self, fan_in: int, shape: LayerShape, dropout: float, direction: Softmax) -> None:
        super().__init__(aggr="sum" if shape.aggregator == "mlp" else shape.aggregator, node_dim=0)
        self.shape, self.dropout, self.direction = shape, dropout, direction
        heads, width = shape.heads, shape.width
        self.weight = nn.Parameter(torch.empty(fan_in, heads * width))
        self.left, self.right, self.score = (nn.Parameter(torch.empty(heads, width)) for _ in range(3))
        for weight in (self.weight, self.left, self.right, self.score):
            nn.init.xavier_uniform_(weight)
        self.bias = nn.Parameter(torch.zeros(shape.outputs))
        self.mlp: nn.Module = nn.Identity()
        if shape.aggregator == "mlp":
            self.mlp = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, x: Tensor, graph: Inputs) -> Tensor:
        shape, (edges, norm) = self.shape, graph.looped
        h = (x @ self.weight).view(-1, shape.heads, shape.width)
        if shape.coefficient in graph.fixed_matrices and self.aggr != "max":
            out = spmm(graph.fixed_matrices[shape.coefficient], h.flatten(1), self.aggr).view_as(h)
        else:
            out = self.propagate(edges, h=h, weight=self._edge_weights(h, edges, norm))
        out = self.mlp(out)
        return (out.flatten(1) if shape.readout == "concat" else out.mean(1)) + self.bias

    def message(self, h_j: Tensor, weight: OptTensor) -> Tensor:
        return h_j if weight is None else h_j * weight[..., None]

    def _edge_weights(self, h: Tensor, edges: Tensor, norm: Tensor) -> Tensor | None:
        coefficient, (u, v) = self.shape.coefficient, edges
        if coefficient == "const":
            return None
        if coefficient == "gcn":
            return norm[:, None]
        left, right = h * self.left, h * self.right
        if coefficient == "cos":
            scores = (left[u] * right[v]).sum(-1)
        elif coefficient == "gene-linear":
            scores = (torch.tanh(left[u] + right[v]) * self.score).sum(-1)
        elif coefficient == "linear":
            scores = torch.tanh(left.sum(-1))[u]
        else:
            a, b = left.sum(-1), right.sum(-1)
            scores = F.leaky_relu(a[u] + b[v], 0.2)
            if coefficient == "sym-gat":
                scores = scores + F.leaky_relu(a[v] + b[u], 0.2)
        shares = softmax(scores, v if self.direction == "target" else u, num_nodes=len(h))
        return F.dropout(shares, self.dropout, self.training)


class Macro(nn.Module):
    def __init__(self, recipe: MacroRecipe, features: int, classes: int, direction: Softmax) -> None:
        super().__init__()
        self.dropout, self.layers = recipe.dropout, nn.ModuleList()
        for shape in (*recipe.layers[:-1], recipe.layers[-1]._replace(width=classes)):
            self.layers.append(MacroLayer(features, shape, recipe.dropout, direction))
            features = shape.outputs
        self.activations = [ACTIVATIONS[shape.activation] for shape in recipe.layers]

    def forward(self, graph: Inputs) -> Tensor:
        x = graph.x
        for layer, activation in zip(self.layers, self.activations, strict=True):
            x = activation(layer(drop(x, self.dropout, self.training), graph))
        return x
