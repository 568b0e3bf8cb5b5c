"""The edges that enter a few nodes, found in time that does not depend on the size of the graph."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.sampling import kernels
from graphnas.sampling.block import Block, Norm
from graphnas.sampling.field import count_edges


class Edges(NamedTuple):
    """Target i has the edges from `starts[i]` up to `starts[i + 1]`. Nodes have their numbers in the graph."""

    targets: np.ndarray
    starts: np.ndarray
    sources: np.ndarray
    weights: np.ndarray


class Neighbourhoods:
    """A node's neighbourhood holds the node itself. One instance serves one thread."""

    def __init__(self, graph: Graph, placement: ops.Placement) -> None:
        self.graph, self.placement = graph, placement
        edges = graph.adjacency
        self._csr = edges.indptr, edges.indices, edges.data if graph.is_weighted else edges.data[:0]
        self._places, self._is_taken = np.full(graph.num_nodes, -1, np.int32), np.zeros(graph.num_nodes, bool)
        self._factors: dict[Norm, tuple[np.ndarray, np.ndarray]] = {}

    def all_edges(self, targets: np.ndarray) -> Edges:
        return self._edges(targets, _starts(count_edges(self.graph, targets)), np.empty(0))

    def draw_edges(self, targets: np.ndarray, fanout: int, rng: np.random.Generator) -> Edges:
        """`fanout` edges of each target, uniformly without replacement, or all of them if it has no more."""
        starts = _starts(np.minimum(count_edges(self.graph, targets), min(fanout, self.graph.num_nodes)))
        return self._edges(targets, starts, rng.random(starts[-1]))

    def _edges(self, targets: np.ndarray, starts: np.ndarray, uniforms: np.ndarray) -> Edges:
        return Edges(targets, starts, *kernels.draw_edges(*self._csr, targets, starts, uniforms, self._is_taken))

    def renumber(self, edges: Edges) -> tuple[np.ndarray, np.ndarray]:
        """The targets followed by the other sources, and each edge's source's place among those."""
        return kernels.renumber(edges.targets, edges.sources, self._places)

    def rows(self, targets: np.ndarray, norm: Norm) -> ops.Sparse:
        """The targets' rows of the whole graph's matrix of coefficients."""
        if norm not in self._factors:
            self._factors[norm] = norm.factors(self.graph.degrees)
        starts = _starts(count_edges(self.graph, targets))
        sources, values = kernels.list_coefficients(*self._csr, targets, starts, *self._factors[norm], norm.loops)
        return ops.Sparse(ops.Pattern(starts, sources, self.graph.num_nodes), values, self.placement)

    def slices(self, targets: np.ndarray, edges: int) -> Iterator[np.ndarray]:
        """The targets, in runs that have about this many edges."""
        ends = np.cumsum(count_edges(self.graph, targets), dtype=np.int64)
        cuts = np.unique([0, *ends.searchsorted(np.arange(edges, ends[-1], edges)), len(targets)])
        return (targets[start:stop] for start, stop in pairwise(cuts))


class LocalBlock(Block):
    """A block of the given edges. `nodes` are the graph's numbers for its sources."""

    def __init__(self, around: Neighbourhoods, edges: Edges) -> None:
        self.around, graph = around, around.graph
        self.nodes, sources = around.renumber(edges)
        pattern = ops.Pattern(edges.starts, sources, len(self.nodes))
        weights = edges.weights if graph.is_weighted else None
        super().__init__(pattern, graph.degrees[self.nodes], weights, around.placement)


def _starts(counts: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=starts[1:])
    return starts
