"""Kernels that give each edge a number for each head. Shapes are as in `gather`."""

import numpy as np
from numpy import ndarray

from graphnas.ops.cpu.functions import add_to, at_least, exp, tanh
from graphnas.ops.cpu.jit import Kernel, inline
from graphnas.ops.cpu.simd import Vec, load, store, total, zeros


@inline
def _head_start(x: ndarray, row: int, head: int) -> int:
    return (row * x.shape[1] + (head if x.shape[1] > 1 else 0)) * x.shape[2]


@Kernel
def dot(
    start: int, stop: int, indptr: ndarray, indices: ndarray, sources: ndarray, targets: ndarray, out: ndarray
) -> None:
    """out[e] = sources[u] · targets[v]."""
    width = sources.shape[2]
    wide, narrow = zeros(32), zeros(8)
    bulk = width - width % 32
    for v in range(start, stop):
        for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
            for h in range(out.shape[1]):
                there, here = _head_start(sources, indices[e], h), _head_start(targets, v, h)
                most, rest = wide, narrow
                for j in range(0, bulk, 32):
                    most += load(sources, there + j, 32, wide) * load(targets, here + j, 32, wide)
                for j in range(bulk, width, 8):
                    rest += load(sources, there + j, width - j, narrow) * load(targets, here + j, width - j, narrow)
                out[e, np.uint64(h)] = total(most) + total(rest) if bulk else total(rest)


@inline
def _end_sum(ends: ndarray, source: int, target: int, h: int) -> Vec:
    heads, zero = ends.shape[2], zeros(8)
    return load(ends, 2 * source * heads + h, heads - h, zero) + load(
        ends, (2 * target + 1) * heads + h, heads - h, zero
    )


@Kernel
def additive(
    start: int, stop: int, indptr: ndarray, indices: ndarray, ends: ndarray, slope: float, both_ways: bool, out: ndarray
) -> None:
    """out[e] = leaky_relu(ends[u, 0] + ends[v, 1]), plus the same for v → u if `both_ways`."""
    heads = ends.shape[2]
    for h in range(0, heads, 8):
        for v in range(start, stop):
            for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
                forth = _end_sum(ends, indices[e], v, h)
                result = at_least(forth, forth * slope)
                if both_ways:
                    back = _end_sum(ends, v, indices[e], h)
                    result += at_least(back, back * slope)
                store(out, np.int64(e) * heads + h, heads - h, result)


@Kernel
def additive_gradient(
    indptr: ndarray, indices: ndarray, ends: ndarray, slope: float, both_ways: bool, grad: ndarray, out: ndarray
) -> None:
    for v in range(len(indptr) - 1):
        for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
            source, target = np.uint64(indices[e]), np.uint64(v)
            for _ in range(1 + both_ways):
                for h in range(ends.shape[2]):
                    share = grad[e, h] * (np.float32(1) if ends[source, 0, h] + ends[target, 1, h] > 0 else slope)
                    out[source, 0, h] += share
                    out[target, 1, h] += share
                source, target = target, source


@inline
def _gene_terms(z: ndarray, vectors: ndarray, u: int, v: int, h: int, j: int) -> tuple[Vec, ...]:
    count, zero = z.shape[2] - j, zeros(16)
    source, target = load(z, _head_start(z, u, h) + j, count, zero), load(z, _head_start(z, v, h) + j, count, zero)
    left = load(vectors, _head_start(vectors, 0, h) + j, count, zero)
    right = load(vectors, _head_start(vectors, 1, h) + j, count, zero)
    score = load(vectors, _head_start(vectors, 2, h) + j, count, zero)
    return source, target, left, right, score, tanh(left * source + right * target)


@Kernel
def gene(start: int, stop: int, indptr: ndarray, indices: ndarray, z: ndarray, vectors: ndarray, out: ndarray) -> None:
    """out[e] = score · tanh(left ⊙ z[u] + right ⊙ z[v]), where `vectors` stacks left, right and score."""
    for v in range(start, stop):
        for e in range(indptr[v], indptr[v + 1]):
            for h in range(z.shape[1]):
                result = zeros(16)
                for j in range(0, z.shape[2], 16):
                    _, _, _, _, score, mixed = _gene_terms(z, vectors, indices[e], v, h, j)
                    result += score * mixed
                out[e, h] = total(result)


@Kernel
def gene_gradients(
    start: int, stop: int, indptr: ndarray, indices: ndarray, z: ndarray, vectors: ndarray,
    grad: ndarray, grad_z: ndarray, grad_vectors: ndarray,
) -> None:  # fmt: skip
    """Add the gradients of `gene` for heads `start` to `stop`."""
    for v in range(len(indptr) - 1):
        for h in range(start, stop):
            for e in range(indptr[v], indptr[v + 1]):
                u, upstream = indices[e], grad[e, h]
                for j in range(0, z.shape[2], 16):
                    source, target, left, right, score, mixed = _gene_terms(z, vectors, u, v, h, j)
                    inner, count = score * upstream * (1.0 - mixed * mixed), z.shape[2] - j
                    add_to(grad_z, _head_start(z, u, h) + j, count, inner * left)
                    add_to(grad_z, _head_start(z, v, h) + j, count, inner * right)
                    add_to(grad_vectors, _head_start(z, 0, h) + j, count, inner * source)
                    add_to(grad_vectors, _head_start(z, 1, h) + j, count, inner * target)
                    add_to(grad_vectors, _head_start(z, 2, h) + j, count, mixed * upstream)


@Kernel
def softmax(start: int, stop: int, indptr: ndarray, scores: ndarray, out: ndarray) -> None:
    """The softmax over each target's edges. The exponentials are taken in one line, so that they fill the vectors."""
    heads, zero = scores.shape[1], zeros(8)
    for h in range(0, heads, 8):
        for v in range(start, stop):
            highest = zero - np.inf
            for e in range(indptr[v], indptr[v + 1]):
                highest = at_least(load(scores, e * heads + h, heads - h, zero), highest)
            for e in range(indptr[v], indptr[v + 1]):
                store(out, e * heads + h, heads - h, load(scores, e * heads + h, heads - h, zero) - highest)
    end = indptr[stop] * heads
    for i in range(indptr[start] * heads, end, 32):
        store(out, i, end - i, exp(load(out, i, end - i, zeros(32))))
    for v in range(start, stop):
        for h in range(heads):
            mass = np.float32(0)
            for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
                mass += out[e, h]
            for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
                out[e, h] *= np.float32(1) / mass


@Kernel
def softmax_gradient(start: int, stop: int, indptr: ndarray, shares: ndarray, grad: ndarray, out: ndarray) -> None:
    heads, zero = shares.shape[1], zeros(8)
    for h in range(0, heads, 8):
        for v in range(start, stop):
            mean, count = zero, heads - h
            for e in range(indptr[v], indptr[v + 1]):
                mean += load(shares, e * heads + h, count, zero) * load(grad, e * heads + h, count, zero)
            for e in range(indptr[v], indptr[v + 1]):
                i = e * heads + h
                store(out, i, count, load(shares, i, count, zero) * (load(grad, i, count, zero) - mean))
