"""The variance of one layer's estimate of P H, from the closed forms and by sampling.

Each figure is a sum over the targets and columns. H is the means μ plus dropout's noise, of variance s.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.sampling.block import GCN, Norm
from graphnas.sampling.field import Field
from graphnas.sampling.neighbourhoods import Neighbourhoods
from graphnas.sampling.samplers import SAMPLERS, importance

NOISY_CV, PRINTED_CV = "cv, noisy history", "cv, as printed"
"""CV with a history that has dropout noise of its own, and the paper's (3 + R) S for that noise's (2R − 1) S."""


class Layer(NamedTuple):
    """`means` and `history` have a row for each node."""

    graph: Graph
    targets: np.ndarray
    fanout: int
    means: np.ndarray
    history: np.ndarray
    norm: Norm = GCN


def predicted_variances(layer: Layer, noise: np.ndarray) -> dict[str, float]:
    rows = Neighbourhoods(layer.graph, ops.Placement()).rows(layer.targets, layer.norm)
    matrix = sp.csr_array((rows.values.astype(float), rows.pattern.indices, rows.pattern.indptr), rows.shape)
    squares, sizes = matrix.power(2), np.diff(matrix.indptr)[:, None]
    ratios, from_dropout = np.maximum(sizes / layer.fanout, 1), squares @ noise

    def from_sampling(x: np.ndarray) -> np.ndarray:
        return sizes * (ratios - 1) / np.maximum(sizes - 1, 1) * (squares @ x**2 - (matrix @ x) ** 2 / sizes)

    weights = importance(layer.graph)
    chances = weights[:, None] / weights[np.unique(matrix.indices)].sum()
    one_draw = squares @ ((layer.means**2 + noise) / chances) - (matrix @ layer.means) ** 2 - from_dropout
    controlled = from_sampling(layer.means - layer.history)
    variances = {
        "exact": from_dropout,
        "ns": from_sampling(layer.means) + ratios * from_dropout,
        "is": from_dropout + one_draw / (layer.fanout * len(layer.targets)),
        "cv": controlled + ratios * from_dropout,
        NOISY_CV: controlled + (2 * ratios - 1) * from_dropout,
        PRINTED_CV: controlled + (3 + ratios) * from_dropout,
        "cvd": controlled + from_dropout,
    }
    return {name: float(values.sum()) for name, values in variances.items()}


def measured_variances(layer: Layer, dropout: float, draws: int, rng: np.random.Generator) -> dict[str, float]:
    means, history = torch.from_numpy(layer.means), torch.from_numpy(layer.history)
    exact = Neighbourhoods(layer.graph, ops.Placement()).rows(layer.targets, layer.norm) @ means
    bare = Graph(layer.means[:, :0], layer.graph.adjacency)

    def aggregate(field: Field, rate: float = 0) -> torch.Tensor:
        return field.blocks[0].propagate(ops.dropout(means[field.nodes], rate, True), layer.norm)

    def variance(name: str) -> float:
        sampler, total = SAMPLERS[name.split(",")[0]](bare, 1, layer.fanout, ops.Placement(), rng), 0.0
        for _ in range(draws):
            old_noise = ops.dropout(means, dropout, True) - means if name == NOISY_CV else 0
            sampler.histories[0][:] = [history + old_noise]
            field = sampler.field(layer.targets)
            sampler.prepare(field, aggregate)
            total += float((aggregate(field, dropout) - exact).square().sum())
        return total / draws

    return {name: variance(name) for name in (*SAMPLERS, NOISY_CV)}
