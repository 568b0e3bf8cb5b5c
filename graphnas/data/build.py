"""Making a `Graph` from raw features and an edge list."""

import numpy as np
import scipy.sparse as sp

from graphnas.data.graph import Graph

Matrix = np.ndarray | sp.sparray | sp.spmatrix

# Shares of non-zeros below which features are stored as CSR. Sparse input keeps its form for longer.
SPARSE_STAYS_SPARSE = 0.35
DENSE_TURNS_SPARSE = 0.15


def build_graph(features: Matrix, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray | None = None) -> Graph:
    """Make the edges undirected, and drop self-loops and duplicates.

    With weights, repeats of an edge in one direction add up, and the heavier of its two directions counts.
    """
    return Graph(_stored(features), _undirected(features.shape[0], sources, targets, weights))


def normalise_rows(counts: Matrix) -> sp.csr_array:
    """Scale each non-empty row to sum to 1."""
    rows = sp.csr_array(counts, dtype=np.float32, copy=True)
    rows.eliminate_zeros()
    rows.data /= np.repeat(rows.sum(axis=1), np.diff(rows.indptr))
    return rows


def _undirected(nodes: int, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray | None) -> sp.csr_array:
    no_loop = sources != targets
    # Summing in double precision keeps the result independent of the order of the edges.
    values = no_loop if weights is None else no_loop * weights.astype(np.float64)
    ends = sources.astype(np.int32, copy=False), targets.astype(np.int32, copy=False)
    directed = sp.csr_array((values, ends), shape=(nodes, nodes))
    return _canonical(directed.maximum(directed.T))


def _stored(features: Matrix) -> np.ndarray | sp.csr_array:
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
