"""The kernels as differentiable functions. `graphnas.ops.plain` states what each one computes."""

from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from graphnas.ops.cpu import edges, gather, pointwise
from graphnas.ops.cpu.autograd import Result, empty, primitive
from graphnas.ops.pattern import Pattern

_SLOW = 16  # what an exponential or a hash costs, in multiply-adds
_CACHED_ROWS = 32_768  # a panel of more rows than this does not stay in cache


def _gather(pattern: Pattern, weights: ndarray, x: ndarray, heads: int, use_max: bool = False) -> ndarray:
    rows, _, width = x.shape
    out = empty(pattern.num_targets, heads, width)
    args, work = (pattern.indptr, pattern.indices, weights, x, out), weights.size * width
    is_reread = rows <= min(pattern.num_edges // 5, _CACHED_ROWS)
    if is_reread and weights.shape[1] == 1 and width >= 2 * gather.PANEL and not use_max:
        gather.sum_by_panels.spread(width // gather.PANEL, work, *args)
    else:
        gather.reduce_messages.spread(pattern.indptr, work, *args, use_max)
    return out


def _send_back(pattern: Pattern, weights: ndarray, x: ndarray, heads: int) -> ndarray:
    """The weighted sum against the edges' direction."""
    transposed, positions = pattern.transposed
    return _gather(transposed, weights.take(positions, 0), x, heads)


def _dot(pattern: Pattern, sources: ndarray, targets: ndarray, heads: int) -> ndarray:
    out = empty(pattern.num_edges, heads)
    edges.dot.spread(
        pattern.indptr, out.size * sources.shape[2], pattern.indptr, pattern.indices, sources, targets, out
    )
    return out


def _multiply(matrix: Any, x: ndarray) -> ndarray:
    return _gather(matrix.pattern, matrix.values[:, None], x[:, None], 1)[:, 0]


@primitive
def sparse_product(x: ndarray, *, matrix: Any) -> Result:
    return _multiply(matrix, x), lambda grad, _: (_multiply(matrix.transposed, grad),)


@primitive
def weighted_sum(weights: ndarray, x: ndarray, *, pattern: Pattern, add_heads: bool) -> Result:
    def pullback(grad: ndarray, wanted: Any) -> Any:
        grad_weights = _dot(pattern, x, grad, weights.shape[1]) if wanted[0] else None
        return grad_weights, _send_back(pattern, weights, grad, x.shape[1]) if wanted[1] else None

    return _gather(pattern, weights, x, 1 if add_heads else weights.shape[1]), pullback


@primitive
def weighted_max(weights: ndarray, x: ndarray, *, pattern: Pattern) -> Result:
    heads, width = x.shape[1:]
    out = _gather(pattern, weights, x, heads, use_max=True)

    def pullback(grad: ndarray, wanted: Any) -> Any:
        grads = np.zeros_like(weights if wanted[0] else weights[:0]), np.zeros_like(x)
        args = pattern.indptr, pattern.indices, weights, x, out, grad, *grads
        gather.max_gradients.spread(heads, weights.size * width, *args)
        return grads[0] if wanted[0] else None, grads[1]

    return out, pullback


@primitive
def edge_dot(sources: ndarray, targets: ndarray, *, pattern: Pattern) -> Result:
    heads = sources.shape[1]

    def pullback(grad: ndarray, _: Any) -> Any:
        return _send_back(pattern, grad, targets, heads), _gather(pattern, grad, sources, heads)

    return _dot(pattern, sources, targets, heads), pullback


@primitive
def edge_additive(ends: ndarray, *, pattern: Pattern, slope: float, both_ways: bool) -> Result:
    out, shape = empty(pattern.num_edges, ends.shape[2]), ends.shape
    args = pattern.indptr, pattern.indices, ends, np.float32(slope), both_ways
    edges.additive.spread(pattern.indptr, out.size * _SLOW, *args, out)

    def pullback(grad: ndarray, _: Any) -> Any:
        grad_ends = np.zeros(shape, np.float32)
        edges.additive_gradient(*args, grad, grad_ends)
        return (grad_ends,)

    return out, pullback


@primitive
def edge_gene(z: ndarray, vectors: ndarray, *, pattern: Pattern) -> Result:
    out = empty(pattern.num_edges, z.shape[1])
    args, work = (pattern.indptr, pattern.indices, z, vectors), out.size * z.shape[2] * _SLOW
    edges.gene.spread(pattern.indptr, work, *args, out)

    def pullback(grad: ndarray, _: Any) -> Any:
        grads = np.zeros_like(z), np.zeros_like(vectors)
        edges.gene_gradients.spread(z.shape[1], work, *args, grad, *grads)
        return grads

    return out, pullback


@primitive
def edge_softmax(scores: ndarray, *, pattern: Pattern) -> Result:
    out = empty(*scores.shape)
    edges.softmax.spread(pattern.indptr, out.size * _SLOW, pattern.indptr, scores, out)

    def pullback(grad: ndarray, _: Any) -> Any:
        grad_scores = empty(*out.shape)
        edges.softmax_gradient.spread(pattern.indptr, out.size * _SLOW, pattern.indptr, out, grad, grad_scores)
        return (grad_scores,)

    return out, pullback


@primitive
def activate(x: ndarray, bias: ndarray | None = None, *, name: str) -> Result:
    out, kind = empty(*x.shape), pointwise.KINDS.index(name)
    pointwise.activate.spread(x.size, x.size * _SLOW, x, np.zeros(1, np.float32) if bias is None else bias, kind, out)
    kept = None if kind == pointwise.IDENTITY else out

    def pullback(grad: ndarray, wanted: Any) -> Any:
        if kept is not None:
            upstream, grad = grad, empty(*grad.shape)
            pointwise.activation_gradient.spread(grad.size, grad.size * _SLOW, kept, upstream, kind, grad)
        return (grad,) if bias is None else (grad, pointwise.column_sums(grad))

    return out, pullback


def draw_key() -> int:
    """A dropout mask's key. It comes from torch's generator, so seeding torch fixes the masks."""
    return int(torch.randint(2**62, (), device="cpu"))


@primitive
def dropout(x: ndarray, *, rate: float) -> Result:
    key = draw_key()

    def masked(values: ndarray) -> ndarray:
        out, runs = empty(*values.shape), -(-values.size // pointwise.RUN)
        pointwise.dropout.spread(runs, values.size * _SLOW, values.ravel(), key, rate, out.ravel())
        return out

    return masked(x), lambda grad, _: (masked(grad),)


def dense_product(x: Tensor, weight: Tensor) -> Tensor:
    inputs, outputs = weight.shape
    is_narrow = outputs < min(64, inputs / 4) and x.numel() > 50_000
    return _NarrowProduct.apply(x, weight) if is_narrow else x.mm(weight)


class _NarrowProduct(torch.autograd.Function):
    """x · weight as (weightᵀ · xᵀ)ᵀ. With few outputs, BLAS is several times faster this way round."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return weight.t().contiguous().mm(x.t()).t().contiguous()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        x, weight = ctx.saved_tensors
        return grad.mm(weight.t()) if ctx.needs_input_grad[0] else None, grad.t().mm(x).t().contiguous()
