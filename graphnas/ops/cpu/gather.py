"""Kernels that reduce each target's incoming messages. Node arrays are (rows, heads, width), edge arrays (E, heads).

Where a node array has one head and the edges have several, all heads share it.
"""

import numpy as np
from numpy import ndarray

from graphnas.ops.cpu.functions import add_to, at_least
from graphnas.ops.cpu.jit import Kernel, inline
from graphnas.ops.cpu.simd import Vec, load, store, total, where, zeros

PANEL = 64
"""Columns that a kernel keeps in registers."""


@inline
def _reduce(
    first: int, last: int, indices: ndarray, weights: ndarray, head: int, x: ndarray, column: int, stride: int,
    count: int, use_max: bool, result: Vec,
) -> Vec:  # fmt: skip
    if use_max and first < last:
        result = result - np.inf
        for e in range(np.uint64(first), np.uint64(last)):
            result = at_least(load(x, indices[e] * stride + column, count, result) * weights[e, head], result)
    else:
        for e in range(np.uint64(first), np.uint64(last)):
            result += load(x, indices[e] * stride + column, count, result) * weights[e, head]
    return result


@inline
def _reduce_columns(
    start: int, stop: int, indptr: ndarray, indices: ndarray, weights: ndarray, x: ndarray, out: ndarray,
    begin: int, end: int, use_max: bool, zero: Vec, count: int,
) -> None:  # fmt: skip
    """Columns `begin` to `end` of every head, `count` at a time."""
    heads, width = out.shape[1:]
    merged = weights.shape[1] // heads
    stride, head_stride = x.shape[1] * width, width if x.shape[1] > 1 else 0
    tiles = (end - begin) // count
    for v in range(start, stop):
        first, last = indptr[np.uint64(v)], indptr[np.uint64(v + 1)]
        for h in range(heads):
            for tile in range(tiles):
                j, result = begin + tile * count, zero
                for k in range(h, h + merged):
                    column = k * head_stride + j
                    result = _reduce(
                        first, last, indices, weights, np.uint64(k), x, column, stride, count, use_max, result
                    )
                store(out, (v * heads + h) * width + j, count, result)


@Kernel
def reduce_messages(
    start: int, stop: int, indptr: ndarray, indices: ndarray, weights: ndarray, x: ndarray, out: ndarray, use_max: bool
) -> None:
    """out[v] = the sum or maximum over v's edges of weight · x[source]. If `out` has one head, heads are added."""
    width = out.shape[2]
    args = (start, stop, indptr, indices, weights, x, out)
    done = width - width % PANEL
    if done:
        _reduce_columns(*args, 0, done, use_max, zeros(PANEL), PANEL)
    if width - done >= 32:
        _reduce_columns(*args, done, done + 32, use_max, zeros(32), 32)
        done += 32
    if width - done >= 16:
        _reduce_columns(*args, done, done + 16, use_max, zeros(16), 16)
        done += 16
    if width - done >= 8:
        _reduce_columns(*args, done, done + 8, use_max, zeros(8), 8)
        done += 8
    if done < width:
        _reduce_columns(*args, done, width, use_max, zeros(8), width % 8)


@Kernel
def sum_by_panels(
    start: int, stop: int, indptr: ndarray, indices: ndarray, weights: ndarray, x: ndarray, out: ndarray
) -> None:
    """`reduce_messages` for one wide head whose rows are read many times: a panel of x at a time stays in cache."""
    rows, _, width = x.shape
    zero = zeros(PANEL)
    spare = np.empty((rows + 1) * PANEL, np.float32)
    panel = spare[-np.int64(spare.ctypes.data) % 64 // 4 :]  # starts on a cache line
    whole = width // PANEL
    for p in range(start, stop + (stop == whole and width % PANEL > 0)):
        column = min(p * PANEL, width - PANEL)  # a last, short panel overlaps the one before
        for u in range(rows):
            store(panel, u * PANEL, PANEL, load(x, u * width + column, PANEL, zero))
        for v in range(len(out)):
            result = _reduce(indptr[v], indptr[v + 1], indices, weights, 0, panel, 0, PANEL, PANEL, False, zero)
            store(out, v * width + column, PANEL, result)


@Kernel
def max_gradients(
    start: int, stop: int, indptr: ndarray, indices: ndarray, weights: ndarray, x: ndarray, out: ndarray,
    grad: ndarray, grad_weights: ndarray, grad_x: ndarray,
) -> None:  # fmt: skip
    """For heads `start` to `stop`, add each gradient to the first message that attains the maximum."""
    heads, width = out.shape[1:]
    zero = zeros(16)
    for v in range(len(out)):
        for h in range(start, stop):
            for j in range(0, width, 16):
                here, count = (v * heads + h) * width + j, width - j
                best, unclaimed = load(out, here, count, zero), load(grad, here, count, zero)
                for e in range(np.uint64(indptr[v]), np.uint64(indptr[v + 1])):
                    there, weight = (indices[e] * heads + h) * width + j, weights[e, h]
                    source = load(x, there, count, zero)
                    claimed = where(source * weight == best, unclaimed, 0.0)
                    unclaimed = unclaimed - claimed
                    add_to(grad_x, there, count, claimed * weight)
                    if len(grad_weights):
                        grad_weights[e, h] += total(claimed * source)
