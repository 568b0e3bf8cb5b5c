"""Kernels that list or draw the edges of some targets. Each takes time in proportion to what it returns.

The graph comes as CSR arrays, with no weights if it is unweighted. A target's edge 0 is its self-loop.
"""

import numpy as np
from numpy import ndarray

from graphnas.ops.cpu.jit import Kernel


@Kernel
def draw_edges(
    indptr: ndarray, indices: ndarray, weights: ndarray, targets: ndarray, starts: ndarray, uniforms: ndarray,
    is_taken: ndarray,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """The sources and weights of `starts[i + 1] - starts[i]` distinct edges of target i, by Floyd's algorithm.

    It uses one uniform number for each edge drawn. `is_taken` is scratch space, all False before and after.
    """
    sources, drawn_weights = np.empty(starts[-1], np.int32), np.ones(starts[-1], np.float32)
    for i, target in enumerate(targets):
        first, last = starts[i], starts[i + 1]
        spare = indptr[target + 1] - indptr[target] + 1 - (last - first)
        for e in range(first, last):
            highest = spare + e - first
            pick = int(uniforms[e] * (highest + 1)) if spare else highest
            sources[e] = highest if is_taken[pick] else pick
            is_taken[sources[e]] = True
        for e in range(first, last):
            pick = sources[e]
            is_taken[pick] = False
            sources[e] = indices[indptr[target] + pick - 1] if pick else target
            if pick and len(weights):
                drawn_weights[e] = weights[indptr[target] + pick - 1]
    return sources, drawn_weights


@Kernel
def list_coefficients(
    indptr: ndarray, indices: ndarray, weights: ndarray, targets: ndarray, starts: ndarray, of_sources: ndarray,
    of_targets: ndarray, loops: bool,
) -> tuple[ndarray, ndarray]:  # fmt: skip
    """The sources and coefficients of all of the targets' edges."""
    sources, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for i, target in enumerate(targets):
        e, factor = np.uint64(starts[i]), of_targets[target]
        sources[e], values[e] = target, of_sources[target] * factor if loops else 0
        for edge in range(np.uint64(indptr[target]), np.uint64(indptr[target + 1])):
            e += np.uint64(1)
            sources[e] = indices[edge]
            values[e] = of_sources[np.uint32(indices[edge])] * (factor * weights[edge] if len(weights) else factor)
    return sources, values


@Kernel
def renumber(targets: ndarray, sources: ndarray, places: ndarray) -> tuple[ndarray, ndarray]:
    """The targets followed by the other distinct sources, and each source's place among those.

    `places` is scratch space with an entry for each node of the graph, all -1 before and after.
    """
    nodes, renumbered = np.empty(len(targets) + len(sources), np.int64), np.empty_like(sources)
    for place, target in enumerate(targets):
        nodes[place], places[target] = target, place
    count = len(targets)
    for e, source in enumerate(sources):
        if places[source] < 0:
            nodes[count], places[source] = source, count
            count += 1
        renumbered[e] = places[source]
    for node in nodes[:count]:
        places[node] = -1
    return nodes[:count], renumbered
