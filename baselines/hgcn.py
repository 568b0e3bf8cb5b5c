"""H-GCN, the hierarchical GCN (Hu et al. 2019): down a ladder of coarser graphs and back up, with shortcuts."""

from collections.abc import Iterable
from typing import ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pydantic
import scipy.sparse as sp
import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from baselines.baseline import Baseline
from baselines.coarsening import MAX_PAIR_WEIGHT, coarsen
from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.nn.network import Network
from graphnas.nn.weights import uniform
from graphnas.sampling.block import GCN, Block
from graphnas.sampling.field import Field
from graphnas.training.recipe import Rate, Width


class HgcnRecipe(Baseline):
    """L2 covers the channels' matrices alone."""

    name = "hgcn"
    elsewhere: ClassVar = {
        "citeseer": {"hidden": 30, "embedding": 15},
        "pubmed": {"hidden": 30, "epochs": 250, "patience": 0},
    }
    lr: PositiveFloat = 0.03
    weight_decay: NonNegativeFloat = 7e-4
    dropout: Rate = 0.85
    # The authors' schedule for Citeseer. Their 60 epochs for Cora suit the seed they fix, but stop most seeds short.
    epochs: PositiveInt = 200
    patience: NonNegativeInt = 60
    hidden: Width = 32
    embedding: Width = 8
    channels: int = pydantic.Field(4, ge=1, le=256)
    coarsenings: int = pydantic.Field(4, ge=1, le=32)

    def build(self, features: int, classes: int) -> Network:
        return Hgcn(self, features, classes)


class Ladder(NamedTuple):
    """A graph's levels, finest first. `pools[l]` takes level l to level l + 1, and `unpools[l]` takes it back."""

    blocks: list[Block]
    node_weights: list[ops.Sparse]
    """One-hot rows. Only equivalent nodes can outweigh a pair, and such groups share the last column."""
    pools: list[ops.Sparse]
    unpools: list[ops.Sparse]


_ladders: WeakKeyDictionary[Graph, dict[tuple[int, ops.Placement], Ladder]] = WeakKeyDictionary()


def ladder_of(graph: Graph, coarsenings: int, at: ops.Placement) -> Ladder:
    """Built once for each graph."""
    known = _ladders.setdefault(graph, {})
    if (coarsenings, at) not in known:
        levels, matchings = coarsen(graph.adjacency, coarsenings)
        one_hot = sp.eye_array(MAX_PAIR_WEIGHT, format="csr")
        weights = [one_hot[np.minimum(level.node_weights, MAX_PAIR_WEIGHT) - 1] for level in levels]
        pools = [(matching * matching.sum(0) ** -0.5).T.tocsr() for matching in matchings]
        known[coarsenings, at] = Ladder(
            [_block(level.adjacency, at) for level in levels],
            *([ops.Sparse.from_scipy(matrix, at) for matrix in each] for each in (weights, pools, matchings)),
        )
    return known[coarsenings, at]


def _block(adjacency: sp.csr_array, at: ops.Placement) -> Block:
    looped = ops.Sparse.from_scipy(adjacency + sp.eye_array(adjacency.shape[0], format="csr"), at)
    return Block(looped.pattern, adjacency.sum(1), looped.values, at)


class Channels(nn.Module):
    """activation(Σ_c w_c · P · dropout(x) · W_c). The channels are linear, so they are mixed first, as matrices."""

    def __init__(self, inputs: int, outputs: int, activation: str, recipe: HgcnRecipe) -> None:
        super().__init__()
        self.activation, self.dropout, self.uses = activation, recipe.dropout, 1 / recipe.channels
        self.weight = uniform((6 / (inputs + outputs)) ** 0.5, inputs, recipe.channels, outputs)
        self.mix = uniform((6 / (recipe.channels + 1)) ** 0.5, recipe.channels)

    def forward(self, x: ops.Rows, block: Block) -> Tensor:
        mixed = (self.weight * self.mix.unsqueeze(1)).sum(1)
        return ops.activate(block.propagate(ops.dropout(x, self.dropout, self.training), GCN, mixed), self.activation)


class Hgcn(Network):
    """Every layer but the first and the last also reads a learned embedding of its nodes' weights."""

    hops = 0
    needs_whole_graph = True

    def __init__(self, recipe: HgcnRecipe, features: int, classes: int) -> None:
        super().__init__()
        width, embedded = recipe.hidden, recipe.hidden + recipe.embedding
        self.table = uniform((2 / (recipe.embedding + features)) ** 0.5, MAX_PAIR_WEIGHT, recipe.embedding)
        inputs = [features, *[embedded] * (recipe.coarsenings - 1)]
        self.down = nn.ModuleList(Channels(size, width, "relu", recipe) for size in inputs)
        self.up = nn.ModuleList(Channels(embedded, width, "relu", recipe) for _ in inputs)
        self.last = Channels(width, classes, "identity", recipe)

    def forward(self, field: Field) -> Tensor:
        blocks, node_weights, pools, unpools = ladder_of(field.graph, len(self.down), field.placement)
        embeddings = [ops.linear(one_hot, self.table) for one_hot in node_weights[1:]]
        x, shortcuts = field.features, []
        for level, layer in enumerate(self.down):
            shortcuts.append(layer(x, blocks[level]))
            x = torch.cat([pools[level] @ shortcuts[level], embeddings[level]], 1)
        for level, layer in reversed(list(enumerate(self.up))):
            x = unpools[level] @ layer(x, blocks[level + 1]) + shortcuts[level]
            if level:
                x = torch.cat([x, embeddings[level - 1]], 1)
        return self.last(x, blocks[0])

    def decayed_parameters(self) -> Iterable[Tensor]:
        return [module.weight for module in self.modules() if isinstance(module, Channels)]
