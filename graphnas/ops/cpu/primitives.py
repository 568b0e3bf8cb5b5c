"""The kernels as differentiable torch functions. `graphnas.ops.plain` states what each one computes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd import Function

from graphnas.ops.cpu import edges, gather, pointwise
from graphnas.ops.pattern import Pattern

_TRANSCENDENTAL = 16  # what an exponential or a hash costs, in multiply-adds
_CACHED_ROWS = 32_768  # a panel of more rows than this does not stay in cache


def array(x: Tensor) -> np.ndarray:
    return x.detach().contiguous().numpy()


def reduce_messages(pattern: Pattern, weights: np.ndarray, x: Tensor, heads: int, use_max: bool = False) -> Tensor:
    rows, _, width = x.shape
    out = x.new_empty(pattern.num_targets, heads, width)
    args, work = (pattern.indptr, pattern.indices, weights, array(x), out.numpy()), weights.size * width
    is_reread = rows <= min(pattern.num_edges // 8, _CACHED_ROWS)
    if is_reread and weights.shape[1] == 1 and width >= 2 * gather.PANEL and not use_max:
        gather.sum_by_panels.spread(-(-width // gather.PANEL), work, *args)
    else:
        gather.reduce_messages.spread(pattern.indptr, work, *args, use_max)
    return out


def _send_back(pattern: Pattern, weights: Tensor, x: Tensor, heads: int) -> Tensor:
    """The weighted sum against the edges' direction."""
    transposed, positions = pattern.transposed
    return reduce_messages(transposed, array(weights).take(positions, 0), x, heads)


def _dot(pattern: Pattern, sources: Tensor, targets: Tensor) -> Tensor:
    out = sources.new_empty(pattern.num_edges, max(sources.shape[1], targets.shape[1]))
    args = pattern.indptr, pattern.indices, array(sources), array(targets), out.numpy()
    edges.dot.spread(pattern.indptr, out.numel() * sources.shape[2], *args)
    return out


class _Sum(Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, weights: Tensor, x: Tensor, add_heads: bool) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(weights, x)
        return reduce_messages(pattern, array(weights), x, 1 if add_heads else weights.shape[1])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        (weights, x), grad = ctx.saved_tensors, grad.contiguous()
        grad_weights = _dot(ctx.pattern, x, grad).expand_as(weights) if ctx.needs_input_grad[1] else None
        grad_x = _send_back(ctx.pattern, weights, grad, x.shape[1]) if ctx.needs_input_grad[2] else None
        return None, grad_weights, grad_x, None


class _Product(Function):
    @staticmethod
    def forward(ctx: Any, matrix: Any, x: Tensor) -> Tensor:
        ctx.matrix = matrix
        out = reduce_messages(matrix.pattern, matrix.values[:, None], x.unsqueeze(1), 1)
        return out.squeeze_(1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return None, _Product.apply(ctx.matrix.transposed, grad)


class _Max(Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, weights: Tensor, x: Tensor) -> Tensor:
        out = reduce_messages(pattern, array(weights), x, x.shape[1], use_max=True)
        ctx.pattern = pattern
        ctx.save_for_backward(weights, x, out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        (weights, x, out), pattern, learns_weights = ctx.saved_tensors, ctx.pattern, ctx.needs_input_grad[1]
        grad_weights, grad_x = x.new_zeros(len(weights) * learns_weights, x.shape[1]), x.new_zeros(x.shape)
        arrays = map(array, (weights, x, out, grad, grad_weights, grad_x))
        gather.max_gradients.spread(x.shape[1], weights.numel() * x.shape[2], pattern.indptr, pattern.indices, *arrays)
        return None, grad_weights if learns_weights else None, grad_x


class _Dot(Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, sources: Tensor, targets: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(sources, targets)
        return _dot(pattern, sources, targets)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        sources, targets = ctx.saved_tensors
        grad_sources = _send_back(ctx.pattern, grad, targets, sources.shape[1])
        return None, grad_sources, reduce_messages(ctx.pattern, array(grad), sources, targets.shape[1])


class _Gene(Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, z: Tensor, vectors: Tensor) -> Tensor:
        out = z.new_empty(pattern.num_edges, z.shape[1])
        ctx.pattern, ctx.work = pattern, out.numel() * z.shape[2] * _TRANSCENDENTAL
        ctx.save_for_backward(z, vectors)
        edges.gene.spread(pattern.indptr, ctx.work, pattern.indptr, pattern.indices, *map(array, (z, vectors, out)))
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        (z, vectors), pattern = ctx.saved_tensors, ctx.pattern
        grad_z, grad_vectors = z.new_zeros(z.shape), z.new_zeros(vectors.shape)
        arrays = map(array, (z, vectors, grad, grad_z, grad_vectors))
        edges.gene_gradients.spread(z.shape[1], ctx.work, pattern.indptr, pattern.indices, *arrays)
        return None, grad_z, grad_vectors


class _Softmax(Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, scores: Tensor) -> Tensor:
        out = scores.new_empty(scores.shape)
        edges.softmax.spread(pattern.indptr, out.numel() * _TRANSCENDENTAL, pattern.indptr, array(scores), out.numpy())
        ctx.indptr = pattern.indptr
        ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        out = grad.new_empty(grad.shape)
        edges.softmax_gradient.spread(ctx.indptr, out.numel(), ctx.indptr, *map(array, (*ctx.saved_tensors, grad, out)))
        return None, out


class _Activate(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, name: str, bias: Tensor | None) -> Tensor:
        out, ctx.kind = x.new_empty(x.shape), pointwise.KINDS.index(name)
        shift = np.zeros(x.shape[1], np.float32) if bias is None else array(bias)
        pointwise.activate.spread(len(x), out.numel() * _TRANSCENDENTAL, array(x), shift, ctx.kind, out.numpy())
        if ctx.kind != pointwise.IDENTITY:
            ctx.save_for_backward(out)
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        if ctx.kind != pointwise.IDENTITY:
            args = array(*ctx.saved_tensors), array(grad), ctx.kind
            grad = grad.new_empty(grad.shape)
            pointwise.activation_gradient.spread(grad.numel(), grad.numel() * _TRANSCENDENTAL, *args, grad.numpy())
        return grad, None, grad.sum(0) if ctx.needs_input_grad[2] else None


class _Dropout(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rate: float, key: int) -> Tensor:
        out, ctx.draw = x.new_empty(x.shape), (rate, key)
        pointwise.dropout.spread(
            x.numel(), x.numel() * _TRANSCENDENTAL, array(x).ravel(), key, rate, out.numpy().ravel()
        )
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return _Dropout.apply(grad, *ctx.draw), None, None


def draw_key() -> int:
    """A dropout mask's key. It comes from torch's generator, so seeding torch fixes the masks."""
    return int(torch.randint(2**62, (), device="cpu"))


def dropout(x: Tensor, rate: float) -> Tensor:
    return _Dropout.apply(x, rate, draw_key())


sparse_product, weighted_sum, weighted_max = _Product.apply, _Sum.apply, _Max.apply
edge_dot, edge_gene, edge_softmax, activate = _Dot.apply, _Gene.apply, _Softmax.apply, _Activate.apply
