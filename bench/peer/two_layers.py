"""GCN, GAT, ARMA and APPNP in PyG."""

import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric import nn as gnn

from baselines.baseline import Baseline
from bench.peer.inputs import Inputs, drop
from bench.peer.layers import Local, Stock, arma
from bench.peer.settings import like_pyg


class TwoLayers(nn.Module):
    def __init__(self, recipe: Baseline, features: int, classes: int, expert: bool) -> None:
        super().__init__()
        name, width, rate = recipe.name, recipe.model_dump()["hidden"], recipe.dropout
        if recipe.model_dump() != like_pyg(name, recipe.model_dump()).model_dump():
            raise ValueError(f"the peer has no twin of {recipe.description}")
        self.dropout, self.activation = rate, F.elu if name == "gat" else F.relu
        layers: list[nn.Module]
        if name == "gcn":
            layers = [Stock(gnn.GCNConv(features, width, cached=True)), Stock(gnn.GCNConv(width, classes, cached=True))]
        elif name == "gat":
            first = gnn.GATConv(features, width // 8, 8, dropout=rate)
            layers = [Stock(first), Stock(gnn.GATConv(width, classes, dropout=rate))]
        elif name == "arma":
            layers = [arma(features, width, 2, "relu", expert), arma(width, classes, 2, "identity", expert)]
        else:
            layers = [Local(nn.Linear(features, width)), Local(nn.Linear(width, classes))]
        self.first, self.second = layers
        self.tail = Stock(gnn.APPNP(10, 0.1, cached=True)) if name == "appnp" else Local(nn.Identity())

    def forward(self, graph: Inputs) -> Tensor:
        x = self.activation(self.first(drop(graph.x, self.dropout, self.training), graph))
        return self.tail(self.second(drop(x, self.dropout, self.training), graph), graph)
