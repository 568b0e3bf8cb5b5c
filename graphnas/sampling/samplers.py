"""Samplers draw a fresh receptive field for each mini-batch. Each estimator is one of them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.sampling.estimators import ControlledBlock, DropoutControlledBlock, ScaledBlock
from graphnas.sampling.field import Field, as_rows, count_edges
from graphnas.sampling.neighbourhoods import Edges, LocalBlock, Neighbourhoods


class Sampler:
    """Exact: every edge of the batch's receptive field. `histories` holds each level's, for those that keep any."""

    def __init__(self, graph: Graph, hops: int, fanout: int, at: ops.Placement, rng: np.random.Generator) -> None:
        self.graph, self.hops, self.fanout, self.rng = graph, hops, fanout, rng
        self.around = Neighbourhoods(graph, at)
        self.histories: list[list[Tensor]] = [[] for _ in range(hops)]

    def field(self, outputs: np.ndarray) -> Field:
        """A field for distinct `outputs`, good for one training step or one pass."""
        nodes, blocks, at = outputs, [], self.around.placement
        for level in range(self.hops):
            blocks.append(self.block(nodes, level))
            nodes = blocks[-1].nodes
        return Field(self.graph, nodes, as_rows(self.graph.features[nodes], at), blocks, at)

    def block(self, targets: np.ndarray, level: int) -> LocalBlock:
        return LocalBlock(self.around, self.around.all_edges(targets))

    def prepare(self, field: Field, run_without_dropout: Callable[[Field], object]) -> None:
        """Ready a field for passes with dropout."""


class NeighbourSampler(Sampler):
    """NS: `fanout` edges of each target, which stand for all of them."""

    def block(self, targets: np.ndarray, level: int) -> LocalBlock:
        return ScaledBlock(self.around, *self._draw(targets))

    def _draw(self, targets: np.ndarray) -> tuple[Edges, np.ndarray]:
        edges = self.around.draw_edges(targets, self.fanout, self.rng)
        drawn = np.diff(edges.starts)
        return edges, np.repeat(np.divide(count_edges(self.graph, targets), drawn, dtype=np.float32), drawn)


class ControlSampler(NeighbourSampler):
    def block(self, targets: np.ndarray, level: int) -> LocalBlock:
        return ControlledBlock(self.around, *self._draw(targets), self.histories[level])


class DropoutControlSampler(NeighbourSampler):
    _is_first_step = True

    def block(self, targets: np.ndarray, level: int) -> LocalBlock:
        return DropoutControlledBlock(self.around, *self._draw(targets), self.histories[level])

    def prepare(self, field: Field, run_without_dropout: Callable[[Field], object]) -> None:
        if self._is_first_step or any(self.histories):  # a network with no linear aggregation has no use for means
            run_without_dropout(field)
        self._is_first_step = False
        for block in field.blocks:
            if isinstance(block, DropoutControlledBlock):
                block.end_mean_pass()


class ImportanceSampler(Sampler):
    """IS (FastGCN): a level shares T = `fanout` × targets draws, with replacement, among the targets' neighbours.

    Node v's chance q(v) goes with its `importance`, and each time it is drawn its edges gain a scale of 1 / (T q(v)).
    """

    @cached_property
    def _importance(self) -> np.ndarray:
        return importance(self.graph)

    def block(self, targets: np.ndarray, level: int) -> LocalBlock:
        edges = self.around.all_edges(targets)
        candidates, places = self.around.renumber(edges)
        chances, draws = self._importance[candidates], self.fanout * len(targets)
        chances /= chances.sum()
        scales = (self.rng.multinomial(draws, chances) / (draws * chances)).astype(np.float32)[places]
        kept = np.flatnonzero(scales)
        drawn = Edges(targets, kept.searchsorted(edges.starts), edges.sources[kept], edges.weights[kept])
        return ScaledBlock(self.around, drawn, scales[kept])


def importance(graph: Graph) -> np.ndarray:
    """Σ_w P_wv² for each node v, where P holds GCN's coefficients."""
    inverse, squares = 1 / (graph.degrees + 1), graph.adjacency.power(2) if graph.is_weighted else graph.adjacency
    return (inverse * (inverse + squares @ inverse)).astype(float)


SAMPLERS: dict[str, type[Sampler]] = {
    "exact": Sampler,
    "ns": NeighbourSampler,
    "is": ImportanceSampler,
    "cv": ControlSampler,
    "cvd": DropoutControlSampler,
}
