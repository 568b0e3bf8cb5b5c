"""Features for a graph that has none."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
import scipy.sparse as sp

from graphnas.data.encoding import Encoding

NAME = "(structure)"
NOTE = (
    "No column gives features, so structural ones are used: each node's degree, its neighbours' mean, least and "
    "greatest degree, its PageRank, and 32 numbers that are alike for nodes with the same surroundings."
)
PAGERANK_STEPS, DAMPING = 15, 0.85
POSITION_STEPS, POSITION_BYTES = 3, 4


def is_used(encoding: Encoding) -> bool:
    return encoding.encoders[0].name == NAME


def notes(encoding: Encoding) -> list[str]:
    return [NOTE] if is_used(encoding) else []


def structural_features(adjacency: sp.csr_array, ids: Sequence[str]) -> np.ndarray:
    degrees = adjacency.sum(axis=1)
    share = 1 / np.where(degrees > 0, degrees, 1)
    pagerank = np.ones_like(degrees)
    for _ in range(PAGERANK_STEPS):
        pagerank = 1 - DAMPING + DAMPING * (adjacency @ (share * pagerank))
    around = [share * (adjacency @ degrees), *(_extreme(pick, adjacency, degrees) for pick in (np.minimum, np.maximum))]
    return np.column_stack([*np.log1p([degrees, *around, pagerank]), _positions(adjacency, share, ids)])


def _extreme(pick: np.ufunc, adjacency: sp.csr_array, degrees: np.ndarray) -> np.ndarray:
    extremes, linked = np.zeros_like(degrees), np.diff(adjacency.indptr) > 0
    extremes[linked] = pick.reduceat(degrees[adjacency.indices], adjacency.indptr[:-1][linked])
    return extremes


def _positions(adjacency: sp.csr_array, share: np.ndarray, ids: Sequence[str]) -> np.ndarray:
    """Random signs averaged over a few hops. They are hashed from the ids, so a growing graph keeps them."""
    digests = b"".join(blake2b(node.encode(), digest_size=POSITION_BYTES).digest() for node in ids)
    positions = np.unpackbits(np.frombuffer(digests, np.uint8)).reshape(len(ids), -1) * np.float32(2) - 1
    for _ in range(POSITION_STEPS):
        positions = share[:, None] * (adjacency @ positions)
    return positions / np.linalg.norm(positions, axis=1, keepdims=True).clip(1e-12)
