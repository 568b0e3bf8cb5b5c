"""Making a `Graph` from raw features and an edge list."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from graphnas.data.graph import Graph

type Matrix = np.ndarray | sp.sparray | sp.spmatrix

# Shares of non-zeros below which features are stored as CSR. Sparse input keeps its form for longer.
SPARSE_STAYS_SPARSE = 0.35
DENSE_TURNS_SPARSE = 0.15
HEAVIEST_WEIGHT = 1e30
"""Leaves room to add weights up in single precision."""


@dataclass(frozen=True, eq=False)
class Edges:
    """Edges as they were listed."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None = None

    def adjacency(self, nodes: int) -> sp.csr_array:
        """Undirected, without self-loops or duplicates.

        With weights, repeats of an edge in one direction add up, and the heavier of its two directions counts.
        """
        no_loop = self.sources != self.targets
        # Summing single-precision weights in double precision keeps the result independent of their order.
        values = no_loop if self.weights is None else no_loop * self.weights.astype(np.float32).astype(np.float64)
        ends = self.sources.astype(np.int32, copy=False), self.targets.astype(np.int32, copy=False)
        directed = sp.csr_array((values, ends), shape=(nodes, nodes))
        return _canonical(directed.maximum(directed.T))

    def understood(self, nodes: int, unit: float | None) -> tuple[sp.csr_array, float, list[str]]:
        """The adjacency in units of `unit` or else of the mean weight, that unit, and what was done in words."""
        adjacency = self.adjacency(nodes)
        # A layer's self-loop weighs 1, so the other weights should be about as large, whatever they measure.
        unit = unit or (float(adjacency.data.mean(dtype=np.float64)) if adjacency.nnz else 1)
        if unit != 1:
            adjacency.data = np.maximum(adjacency.data / unit, np.finfo(np.float32).tiny)
        listed, kept, loops = len(self.sources), adjacency.nnz // 2, np.count_nonzero(self.sources == self.targets)
        notes = [
            f"Direction is ignored: {listed:,} listed edges give {kept:,} undirected ones. Self-loops dropped: "
            f"{loops:,}. Duplicate or reverse edges merged: {listed - loops - kept:,}."
        ]
        if self.weights is not None:
            notes.append(
                f"Edge weights are used, divided by {unit:.4g}. Repeats in one direction add up, "
                "the heavier direction counts, and a weight of 0 is no edge."
            )
        return adjacency, unit, notes


def build_graph(features: Matrix, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None) -> Graph:
    return Graph(stored_features(features), Edges(sources, targets, weights).adjacency(features.shape[0]))


def are_weights(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values.astype(np.float64) <= HEAVIEST_WEIGHT)


def normalise_rows(counts: Matrix) -> sp.csr_array:
    """Scale each non-empty row to sum to 1."""
    rows = sp.csr_array(counts, dtype=np.float32, copy=True)
    rows.eliminate_zeros()
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows


def stored_csr(arrays: Mapping[str, np.ndarray], prefix: str) -> sp.csr_array:
    """The matrix that an .npz file holds as `prefix_data`, `prefix_indices`, `prefix_indptr` and `prefix_shape`."""
    parts = tuple(arrays[f"{prefix}_{part}"] for part in ("data", "indices", "indptr"))
    matrix = sp.csr_array(parts, shape=tuple(arrays[f"{prefix}_shape"]))
    matrix.check_format()
    return matrix


def stored_features(features: Matrix) -> np.ndarray | sp.csr_array:
    cells = features.shape[0] * features.shape[1]
    if isinstance(features, np.ndarray):
        if np.count_nonzero(features) < DENSE_TURNS_SPARSE * cells:
            return _canonical(features)
        return np.require(features, np.float32, ["C", "W"])
    sparse = _canonical(features)
    return sparse if sparse.nnz < SPARSE_STAYS_SPARSE * cells else sparse.toarray()


def _canonical(matrix: Matrix) -> sp.csr_array:
    """Float32 CSR with sorted int32 indices and no stored zeros, sharing no memory with `matrix`."""
    csr = sp.csr_array(matrix, dtype=np.float32, copy=True)
    csr.sum_duplicates()
    csr.eliminate_zeros()
    csr.indices, csr.indptr = csr.indices.astype(np.int32, copy=False), csr.indptr.astype(np.int32, copy=False)
    return csr
