"""Primitives that treat each row alone, for dense and sparse rows alike."""

from typing import TypeVar

from torch import Tensor

from graphnas.ops.placement import back_end
from graphnas.ops.sparse import Sparse

Rows = Tensor | Sparse
SameRows = TypeVar("SameRows", Tensor, Sparse, Rows)


def first_rows(x: SameRows, count: int) -> SameRows:
    if count == len(x):
        return x
    return x[:count] if isinstance(x, Tensor) else x.head(count)


def linear(x: Rows, weight: Tensor) -> Tensor:
    """x · weight, with weight shaped (inputs, outputs)."""
    return x @ weight


def activate(x: Tensor, name: str, bias: Tensor | None = None) -> Tensor:
    """The named activation of x + bias, for x shaped (rows, width)."""
    if x.dim() != 2 or (bias is not None and bias.shape != x.shape[1:]):
        raise ValueError(f"expected rows and one bias for each column, got shape {tuple(x.shape)}")
    return x if name == "identity" and bias is None else back_end(x).activate(x, name, bias)


def dropout(x: SameRows, rate: float, training: bool) -> SameRows:
    if not training or rate == 0:
        return x
    return back_end(x).dropout(x, rate) if isinstance(x, Tensor) else x.dropped(rate)
