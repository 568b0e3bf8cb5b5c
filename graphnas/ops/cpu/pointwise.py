"""Kernels that treat each number alone: activations, dropout and Adam's update."""

import numpy as np
from numpy import ndarray, uint32

from graphnas.ops.cpu.functions import add_to, at_least, at_most, exp, expm1, log1p, tanh
from graphnas.ops.cpu.jit import Kernel, inline
from graphnas.ops.cpu.simd import Vec, load, magnitude, sqrt, store, where, zeros

KINDS = ("identity", "relu", "leaky_relu", "relu6", "elu", "tanh", "sigmoid", "softplus")
IDENTITY, RELU, LEAKY_RELU, RELU6, ELU, TANH, SIGMOID, SOFTPLUS = range(len(KINDS))
RUN = 1024


@inline
def _activate(x: Vec, kind: int) -> Vec:
    if kind == IDENTITY:
        return x
    if kind == RELU:
        return at_least(x, 0.0)
    if kind == LEAKY_RELU:
        return at_least(x, x * 0.01)
    if kind == RELU6:
        return at_most(at_least(x, 0.0), 6.0)
    if kind == ELU:
        return where(x > 0.0, x, expm1(x))
    if kind == TANH:
        return tanh(x)
    if kind == SIGMOID:
        return 1.0 / (1.0 + exp(0.0 - x))
    return at_least(x, 0.0) + log1p(exp(0.0 - magnitude(x)))


@inline
def _slope(y: Vec, kind: int) -> Vec:
    """The derivative in terms of the output, so that the input need not be kept."""
    if kind == RELU:
        return where(y > 0.0, 1.0, 0.0)
    if kind == LEAKY_RELU:
        return where(y > 0.0, 1.0, 0.01)
    if kind == RELU6:
        return where(y > 0.0, where(y < 6.0, 1.0, 0.0), 0.0)
    if kind == ELU:
        return at_most(y + 1.0, 1.0)
    if kind == TANH:
        return 1.0 - y * y
    if kind == SIGMOID:
        return y * (1.0 - y)
    return 0.0 - expm1(0.0 - y)


@Kernel
def activate(start: int, stop: int, x: ndarray, bias: ndarray, kind: int, out: ndarray) -> None:
    """Rows are walked as one long line, so that narrow ones fill the vectors too."""
    width, zero = len(bias), zeros(32)
    cycle = np.empty(width + 32, np.float32)
    for j in range(len(cycle)):
        cycle[j] = bias[j] if j < width else cycle[j - width]
    column, step = start % width, 32 % width
    for i in range(start, stop, 32):
        store(out, i, stop - i, _activate(load(x, i, stop - i, zero) + load(cycle, column, 32, zero), kind))
        column += step if column + step < width else step - width


@Kernel
def activation_gradient(start: int, stop: int, y: ndarray, grad: ndarray, kind: int, out: ndarray) -> None:
    zero = zeros(16)
    for i in range(start, stop, 16):
        store(out, i, stop - i, load(grad, i, stop - i, zero) * _slope(load(y, i, stop - i, zero), kind))


@Kernel
def column_sums(x: ndarray) -> ndarray:
    """Rows are added in runs, which keeps the rounding of a long sum small."""
    rows, width = x.shape
    sums, zero = np.zeros(width, np.float32), zeros(16)
    for first in range(0, rows, 32):
        for j in range(0, width, 16):
            partial = zero
            for row in range(first, min(first + 32, rows)):
                partial += load(x, row * width + j, width - j, zero)
            add_to(sums, j, width - j, partial)
    return sums


@inline
def _draw(positions: ndarray, key: int, rate: float, factors: ndarray) -> None:
    """0 or 1 / (1 − rate) for each position, from a hash of it and the key, so that no mask is ever stored."""
    threshold, scale, low, high = uint32(rate * 2**32), np.float32(1 / (1 - rate)), uint32(key), uint32(key >> 32)
    for i in range(len(positions)):
        bits = uint32(uint32(uint32(positions[i]) + low) * uint32(0x9E3779B1))
        bits = uint32(uint32(uint32(bits ^ uint32(bits >> uint32(16))) + high) * uint32(0x85EBCA6B))
        bits = uint32(uint32(bits ^ uint32(bits >> uint32(13))) * uint32(0xC2B2AE35))
        factors[i] = scale if bits >= threshold else np.float32(0)


@Kernel
def dropout(start: int, stop: int, x: ndarray, key: int, rate: float, out: ndarray) -> None:
    """For runs `start` to `stop` of `RUN` numbers each."""
    positions, factors, zero = np.arange(RUN).astype(np.int32), np.empty(RUN, np.float32), zeros(16)
    for first in range(start * RUN, stop * RUN, RUN):
        _draw(positions, key + first, rate, factors)
        for i in range(first, min(first + RUN, x.size), 16):
            store(out, i, x.size - i, load(x, i, x.size - i, zero) * load(factors, i - first, 16, zero))


@Kernel
def thin(
    indptr: ndarray, indices: ndarray, values: ndarray, positions: ndarray, key: int, rate: float
) -> tuple[ndarray, ndarray, ndarray]:
    """Dropout of a CSR matrix, which loses the dropped entries. Entry e takes the draw of `positions[e]`."""
    new_indptr, new_indices, new_values = np.empty_like(indptr), np.empty_like(indices), np.empty_like(values)
    factors, kept_before, kept = np.empty_like(values), np.empty(len(indices) + 1, uint32), np.uint64(0)
    _draw(positions, key, rate, factors)
    for e in range(len(indices)):
        factor = factors[e]
        new_indices[kept], new_values[kept], kept_before[e] = indices[e], values[e] * factor, kept
        kept += np.uint64(factor > 0)
    kept_before[-1] = kept
    for row in range(len(indptr)):
        new_indptr[row] = kept_before[indptr[row]]
    return new_indptr, new_indices[:kept], new_values[:kept]


@inline
def _flushed(x: Vec, smallest: float) -> Vec:
    """Weights and moments that decay towards zero would otherwise become subnormal, which is slow."""
    return where(magnitude(x) < smallest, 0.0, x)


@Kernel
def adam(
    start: int, stop: int, weight: ndarray, grad: ndarray, mean: ndarray, square: ndarray,
    lr: float, decay: float, step: int,
) -> None:  # fmt: skip
    """One step with torch's default betas and epsilon, and L2 added to the gradient."""
    pace, unbias, zero = lr / (1 - 0.9**step), 1 / np.sqrt(1 - 0.999**step), zeros(16)
    for i in range(start, stop, 16):
        count = stop - i
        w = load(weight, i, count, zero)
        g = _flushed(load(grad, i, count, zero) + w * decay, 1e-17)
        m = _flushed(load(mean, i, count, zero) * 0.9 + g * 0.1, 1e-30)
        s = _flushed(load(square, i, count, zero) * 0.999 + g * g * 0.001, 1e-37)
        store(mean, i, count, m)
        store(square, i, count, s)
        store(weight, i, count, _flushed(w - m * pace / (sqrt(s) * unbias + 1e-8), 1e-18))
