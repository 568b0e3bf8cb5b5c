"""Elementary functions of vectors, to float32 accuracy. NaN passes through all of them."""

from graphnas.ops.cpu.jit import inline
from graphnas.ops.cpu.simd import Vec, load, low_bits_as_exponent, store, where

# Adding this rounds to a whole number, and leaves that number plus the exponent's bias in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127


@inline
def at_least(x: Vec, low: Vec) -> Vec:
    return where(x < low, low, x)


@inline
def at_most(x: Vec, high: Vec) -> Vec:
    return where(x > high, high, x)


@inline
def add_to(array: Vec, position: int, count: int, value: Vec) -> None:
    store(array, position, count, load(array, position, count, value) + value)


@inline
def _split_exp(x: Vec) -> tuple[Vec, Vec]:
    """(2ⁿ, eʳ − 1) with x = n·ln 2 + r. The clamp keeps results and their products clear of slow subnormals."""
    x = at_most(at_least(x, -60.0), 60.0)
    rounded = x * 1.4426950408889634 + _ROUNDER
    n = rounded - _ROUNDER
    r = x - n * 0.693359375 + n * 2.1219444005469057e-4  # ln 2 in two parts, the first exact
    series = 1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))
    return low_bits_as_exponent(rounded), r + r * r * series


@inline
def exp(x: Vec) -> Vec:
    power, rest = _split_exp(x)
    return power * rest + power


@inline
def expm1(x: Vec) -> Vec:
    power, rest = _split_exp(x)
    return power * rest + (power - 1.0)


@inline
def tanh(x: Vec) -> Vec:
    grown = expm1(x + x)
    return grown / (grown + 2.0)


@inline
def log1p(x: Vec) -> Vec:
    """For x in [0, 1], as 2·artanh(x / (2 + x))."""
    t = x / (x + 2.0)
    s = t * t
    return t * (2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * (2 / 9 + s * (2 / 11))))))
