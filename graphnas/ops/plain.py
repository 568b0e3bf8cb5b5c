"""The plain torch back end: for GPUs, for other float types, and as the statement of each primitive."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from graphnas.ops.pattern import Pattern

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": F.relu,
    "identity": lambda x: x,
    "softplus": F.softplus,
    "leaky_relu": F.leaky_relu,
    "relu6": F.relu6,
    "elu": F.elu,
}


def _rows(x: Tensor, index: Tensor) -> Tensor:
    """The gradient of `x[index]` would sort the index on a GPU."""
    return x.index_select(0, index)


def _sum_at_targets(pattern: Pattern, values: Tensor) -> Tensor:
    targets = pattern.edge_index(values.device)[1]
    return values.new_zeros(pattern.num_targets, *values.shape[1:]).index_add(0, targets, values)


def _max_at_targets(pattern: Pattern, values: Tensor) -> Tensor:
    targets = pattern.edge_index(values.device)[1].view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    lowest = values.new_full((pattern.num_targets, *values.shape[1:]), -torch.inf)
    highest = lowest.scatter_reduce(0, targets, values, "amax")
    return highest.masked_fill(highest.isneginf(), 0)


def _messages(pattern: Pattern, weights: Tensor, x: Tensor) -> Tensor:
    return weights.unsqueeze(2) * _rows(x, pattern.edge_index(x.device)[0])


class _SparseProduct(torch.autograd.Function):
    """`torch.sparse.mm` would sort the entries in every pass. Here the transpose is made once."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, matrix: Any) -> Tensor:
        ctx.matrix = matrix
        sources, starts = matrix.pattern.edge_index(x.device)[0], matrix.pattern.starts(x.device)
        return F.embedding_bag(sources, x, starts, mode="sum", per_sample_weights=matrix.entries)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return ctx.matrix.transposed @ grad.contiguous(), None


def sparse_product(x: Tensor, *, matrix: Any) -> Tensor:
    return _SparseProduct.apply(x, matrix)


def dense_product(x: Tensor, weight: Tensor) -> Tensor:
    return x @ weight


def weighted_sum(weights: Tensor, x: Tensor, *, pattern: Pattern, add_heads: bool) -> Tensor:
    sums = _sum_at_targets(pattern, _messages(pattern, weights, x))
    return sums.sum(1, keepdim=True) if add_heads else sums


def weighted_max(weights: Tensor, x: Tensor, *, pattern: Pattern) -> Tensor:
    return _max_at_targets(pattern, _messages(pattern, weights, x))


def edge_dot(sources: Tensor, targets: Tensor, *, pattern: Pattern) -> Tensor:
    u, v = pattern.edge_index(sources.device)
    return (_rows(sources, u) * _rows(targets, v)).sum(2)


def edge_additive(ends: Tensor, *, pattern: Pattern, slope: float, both_ways: bool) -> Tensor:
    u, v = pattern.edge_index(ends.device)
    left, right = ends.unbind(1)
    forth = F.leaky_relu(_rows(left, u) + _rows(right, v), slope)
    return forth + F.leaky_relu(_rows(left, v) + _rows(right, u), slope) if both_ways else forth


def edge_gene(z: Tensor, vectors: Tensor, *, pattern: Pattern) -> Tensor:
    u, v = pattern.edge_index(z.device)
    left, right, score = vectors
    return (torch.tanh(_rows(left * z, u) + _rows(right * z, v)) * score).sum(2)


def edge_softmax(scores: Tensor, *, pattern: Pattern) -> Tensor:
    v = pattern.edge_index(scores.device)[1]
    grown = (scores - _rows(_max_at_targets(pattern, scores.detach()), v)).exp()
    return grown / _rows(_sum_at_targets(pattern, grown), v)


def activate(x: Tensor, bias: Tensor | None = None, *, name: str) -> Tensor:
    return ACTIVATIONS[name](x if bias is None else x + bias)


def dropout(x: Tensor, *, rate: float) -> Tensor:
    return F.dropout(x, rate)
