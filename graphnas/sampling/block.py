"""A block connects the nodes that a layer reads to the nodes that it writes, and does the aggregating."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from graphnas import ops
from graphnas.ops.pattern import regular

SPARSE_COST = 4
"""A multiply-add over edges takes about as long as this many in a dense product."""


class Norm(NamedTuple):
    """The fixed coefficient w_uv / (d_u^source · d_v^target) of an edge u → v, with or without self-loops."""

    source: float
    target: float
    loops: bool = True

    def averaged(self) -> Norm:
        return self._replace(target=self.target + 1)

    def factors(self, degrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each node contributes to a coefficient as a source and as a target, given degrees without loops."""
        degrees = degrees + np.float32(self.loops)
        degrees[degrees == 0] = 1
        return degrees**-self.source, degrees**-self.target


SUM = Norm(0, 0)
GCN = Norm(0.5, 0.5)
NEIGHBOUR_MEAN = Norm(0, 1, loops=False)
NEIGHBOUR_GCN = Norm(0.5, 0.5, loops=False)


class Block:
    """Edges, self-loops included, from source rows to target rows. The targets are the first sources.

    `degrees` are the sources' degrees in the full graph, without self-loops. `weights`, if any, are the edges'.
    """

    def __init__(
        self, pattern: ops.Pattern, degrees: np.ndarray, weights: np.ndarray | None, placement: ops.Placement
    ) -> None:
        self.pattern, self.degrees, self.weights, self.placement = pattern, degrees, weights, placement
        self.num_targets = pattern.num_targets
        self._matrices: dict[Norm, ops.Sparse] = {}
        self._columns: dict[Norm, Tensor] = {}

    def propagate(self, x: ops.Rows, norm: Norm, weight: Tensor | None = None) -> Tensor:
        """matrix(norm) · x · weight, in the cheaper order. Sparse rows need a weight."""
        return self.multiply(self.matrix(norm), x, weight)

    def by_parts(self, function: Callable[[Any, Block], Tensor], x: ops.Rows) -> Tensor:
        """`function(x, self)`. Work that holds numbers for each edge goes through here, so a block can split it up."""
        return function(x, self)

    @staticmethod
    def multiply(matrix: ops.Sparse, x: ops.Rows, weight: Tensor | None) -> Tensor:
        if weight is None:
            assert isinstance(x, Tensor)
            return matrix @ x
        (targets, sources), (inputs, outputs) = matrix.shape, weight.shape
        saved = (sources - targets) * inputs * outputs
        if isinstance(x, Tensor) and saved > SPARSE_COST * matrix.pattern.num_edges * (inputs - outputs):
            return ops.linear(matrix @ x, weight)
        return matrix @ ops.linear(x, weight)

    def matrix(self, norm: Norm) -> ops.Sparse:
        if norm not in self._matrices:
            self._matrices[norm] = ops.Sparse(self.pattern, self.coefficients(norm), self.placement)
        return self._matrices[norm]

    def coefficients(self, norm: Norm) -> np.ndarray:
        pattern, (of_sources, of_targets) = self.pattern, norm.factors(self.degrees)
        values = of_sources[pattern.indices] * pattern.at_edges(of_targets)
        if not norm.loops:
            values[pattern.indices == pattern.targets] = 0
        return values if self.weights is None else values * self.weights

    def column(self, norm: Norm) -> Tensor:
        """The coefficients shaped (edges, 1)."""
        if norm not in self._columns:
            self._columns[norm] = self.placement.tensor(self.matrix(norm).values[:, None])
        return self._columns[norm]

    def softmax(self, scores: Tensor) -> Tensor:
        """Attention over each target's edges. An edge of weight w counts like w parallel edges."""
        return ops.edge_softmax(self.pattern, scores if self.weights is None else scores + self.column(SUM).log())

    @cached_property
    def target_shares(self) -> Tensor:
        """One over each edge's target's degree, shaped (edges, 1): what turns a sum into a mean."""
        return self.placement.tensor(self.pattern.at_edges(1 / (self.degrees + 1))[:, None])

    @cached_property
    def source_picker(self) -> ops.Sparse:
        """The matrix that hands each edge its source's row."""
        pattern = regular(self.pattern.indices[:, None], self.pattern.num_sources)
        return ops.Sparse(pattern, np.ones(pattern.num_edges, np.float32), self.placement)
