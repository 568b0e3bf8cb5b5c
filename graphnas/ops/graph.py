"""Primitives over a pattern's edges. Node tensors are (rows, heads, width) and edge tensors (edges, heads).

Shapes are checked here because the kernels do not check their indices.
"""

from torch import Tensor

from graphnas.ops.pattern import Pattern, complete
from graphnas.ops.placement import back_end


def _expect(x: Tensor, *shape: int) -> None:
    if x.shape != shape:
        raise ValueError(f"expected shape {shape}, got {tuple(x.shape)}")


def weighted_sum(pattern: Pattern, weights: Tensor, x: Tensor, add_heads: bool = False) -> Tensor:
    """Each target's sum of weight · x[source]. An x with one head is shared by the weights' heads."""
    _expect(weights, pattern.num_edges, weights.shape[1] if x.shape[1] == 1 else x.shape[1])
    _expect(x, pattern.num_sources, *x.shape[1:])
    return back_end(x).weighted_sum(weights, x, pattern=pattern, add_heads=add_heads)


def weighted_max(pattern: Pattern, weights: Tensor, x: Tensor) -> Tensor:
    """Each target's element-wise maximum of weight · x[source], or 0 if it has no edge."""
    _expect(x, pattern.num_sources, *x.shape[1:])
    return back_end(x).weighted_max(weights.expand(pattern.num_edges, x.shape[1]), x, pattern=pattern)


def edge_dot(pattern: Pattern, sources: Tensor, targets: Tensor) -> Tensor:
    """sources[u] · targets[v] for each edge u → v and head."""
    _expect(sources, pattern.num_sources, *sources.shape[1:])
    _expect(targets, pattern.num_targets, *sources.shape[1:])
    return back_end(sources).edge_dot(sources, targets, pattern=pattern)


def head_dots(z: Tensor, vectors: Tensor) -> Tensor:
    """Row i·K + k is z[i] · vectors[k] for each head, given K vectors shaped like a row of z."""
    return edge_dot(complete(z.shape[0], vectors.shape[0]), vectors, z)


def edge_additive(pattern: Pattern, ends: Tensor, both_ways: bool = False) -> Tensor:
    """GAT's leaky_relu(ends[u, 0] + ends[v, 1]), plus the same for v → u if `both_ways`. Targets are the first rows."""
    _expect(ends, max(pattern.num_sources, pattern.num_targets), 2, ends.shape[2])
    return back_end(ends).edge_additive(ends, pattern=pattern, slope=0.2, both_ways=both_ways)


def edge_gene(pattern: Pattern, z: Tensor, vectors: Tensor) -> Tensor:
    """score · tanh(left ⊙ z[u] + right ⊙ z[v]), where `vectors` stacks those three and targets are z's first rows."""
    _expect(z, max(pattern.num_sources, pattern.num_targets), *z.shape[1:])
    _expect(vectors, 3, *z.shape[1:])
    return back_end(z).edge_gene(z, vectors, pattern=pattern)


def edge_softmax(pattern: Pattern, scores: Tensor) -> Tensor:
    """The softmax over the edges that enter each target."""
    _expect(scores, pattern.num_edges, scores.shape[1])
    return back_end(scores).edge_softmax(scores, pattern=pattern)
