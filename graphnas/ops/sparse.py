"""Constant sparse matrices: node features, and aggregation with fixed coefficients."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from graphnas.ops.cpu import pointwise, primitives
from graphnas.ops.pattern import Pattern
from graphnas.ops.placement import Placement, back_end, uses_kernels


class Sparse:
    """A CSR matrix that carries no gradient. `matrix @ x` is differentiable in the dense x."""

    def __init__(self, pattern: Pattern, values: np.ndarray, placement: Placement) -> None:
        self.pattern, self.values, self.placement = pattern, np.ascontiguousarray(values, np.float32), placement
        self.shape = pattern.num_targets, pattern.num_sources
        self._heads: dict[int, Sparse] = {}

    @staticmethod
    def from_scipy(matrix: sp.csr_array, placement: Placement) -> Sparse:
        return Sparse(Pattern(matrix.indptr, matrix.indices, matrix.shape[1]), matrix.data, placement)

    def __len__(self) -> int:
        return self.shape[0]

    def __matmul__(self, x: Tensor) -> Tensor:
        if x.dim() != 2 or x.shape[0] != self.shape[1]:
            raise ValueError(f"cannot multiply shapes {self.shape} and {tuple(x.shape)}")
        return back_end(x).sparse_product(x, matrix=self)

    @cached_property
    def transposed(self) -> Sparse:
        pattern, positions = self.pattern.transposed
        return Sparse(pattern, self.values[positions], self.placement)

    def head(self, rows: int) -> Sparse:
        if rows not in self._heads:
            pattern = self.pattern.head(rows, self.shape[1])
            self._heads[rows] = Sparse(pattern, self.values[: pattern.num_edges], self.placement)
        return self._heads[rows]

    def dropped(self, rate: float) -> Sparse:
        """Dropout, drawn for the stored entries only."""
        if uses_kernels(self.placement):
            return _Thinned(self, rate, primitives.draw_key())
        return _Masked(self, torch.nn.functional.dropout(self.entries, rate))

    @cached_property
    def entries(self) -> Tensor:
        """The values as the plain back end reads them."""
        return self.placement.tensor(self.values)


class _Thinned(Sparse):
    """Dropout by leaving entries out. The transpose and heads thin the whole's own, which are computed once."""

    def __init__(self, whole: Sparse, rate: float, key: int, positions: np.ndarray | None = None) -> None:
        self.whole, self.rate, self.key = whole, rate, key
        edges, positions = whole.pattern, whole.pattern.positions if positions is None else positions
        indptr, indices, values = pointwise.thin(edges.indptr, edges.indices, whole.values, positions, key, rate)
        super().__init__(Pattern(indptr, indices, edges.num_sources), values, whole.placement)

    @cached_property
    def transposed(self) -> Sparse:
        thinned = _Thinned(self.whole.transposed, self.rate, self.key, self.whole.pattern.transposed[1])
        return Sparse(thinned.pattern, thinned.values, self.placement)

    def head(self, rows: int) -> Sparse:
        return _Thinned(self.whole.head(rows), self.rate, self.key)


class _Masked(Sparse):
    """Dropout by zeroing entries on the device, for the plain back end."""

    def __init__(self, whole: Sparse, entries: Tensor) -> None:
        super().__init__(whole.pattern, whole.values, whole.placement)
        self.whole, self.entries = whole, entries

    @cached_property
    def transposed(self) -> Sparse:
        return _Masked(self.whole.transposed, self.entries[self.pattern.transposed_positions(self.entries.device)])

    def head(self, rows: int) -> Sparse:
        whole = self.whole.head(rows)
        return _Masked(whole, self.entries[: whole.pattern.num_edges])
