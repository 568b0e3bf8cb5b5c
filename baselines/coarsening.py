"""H-GCN's coarsening, from the structure alone. Ties go to the lowest index, and groups are numbered as created."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from graphnas.ops.cpu.jit import Kernel

MAX_PAIR_WEIGHT = 50
_UNGROUPED = -1


class Level(NamedTuple):
    """A graph, whose adjacency may have a diagonal, and how many of the original nodes each of its nodes holds."""

    adjacency: sp.csr_array
    node_weights: np.ndarray


def coarsen(adjacency: sp.csr_array, times: int) -> tuple[list[Level], list[sp.csr_array]]:
    """The `times + 1` levels, finest first, and the 0/1 matrices (nodes, groups) that match each to the next."""
    levels, matchings = [Level(adjacency.astype(np.float64), np.ones(adjacency.shape[0], np.int64))], []
    for _ in range(times):
        edges, weights = levels[-1]
        groups = _group_equivalent(edges)
        order = np.argsort(np.diff(edges.indptr), kind="stable")
        _pair_similar(edges.indptr, edges.indices, edges.data, edges.sum(1), weights, order, groups)
        matching = sp.csr_array((np.ones_like(weights), groups, np.arange(len(groups) + 1, dtype=np.int32)))
        matchings.append(matching)
        levels.append(Level((matching.T @ edges @ matching).tocsr().sorted_indices(), matching.T @ weights))
    return levels, matchings


def _group_equivalent(edges: sp.csr_array) -> np.ndarray:
    """Structural equivalence: one group for each set of two or more nodes that have the same neighbours."""
    by_neighbours = defaultdict(list)
    for node, neighbours in enumerate(np.split(edges.indices, edges.indptr[1:-1])):
        by_neighbours[neighbours.tobytes()].append(node)
    groups = np.full(edges.shape[0], _UNGROUPED, np.int32)
    for group, members in enumerate(members for members in by_neighbours.values() if len(members) > 1):
        groups[members] = group
    return groups


@Kernel
def _pair_similar(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    degrees: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    groups: np.ndarray,
) -> None:
    """Structural similarity: each ungrouped j joins the ungrouped neighbour k with most A[j, k] / √(deg j · deg k)."""
    count = groups.max() + 1
    for j in order:
        if groups[j] != _UNGROUPED:
            continue
        partner, best = j, 0.0
        for edge in range(indptr[j], indptr[j + 1]):
            k = indices[edge]
            if k != j and groups[k] == _UNGROUPED and weights[j] + weights[k] <= MAX_PAIR_WEIGHT:
                strength = values[edge] ** 2 / degrees[k]  # the same order without a root, so that ties stay ties
                if strength > best:
                    partner, best = k, strength
        groups[j] = groups[partner] = count
        count += 1
