"""Primitives that treat each row alone, for dense and sparse rows alike."""

from torch import Tensor

from graphnas.ops.placement import back_end
from graphnas.ops.sparse import Sparse

Rows = Tensor | Sparse


def first_rows[SameRows: (Tensor, Sparse, Rows)](x: SameRows, count: int) -> SameRows:
    if count == x.shape[0]:
        return x
    return x[:count] if isinstance(x, Tensor) else x.head(count)


def linear(x: Rows, weight: Tensor) -> Tensor:
    """x · weight, with weight shaped (inputs, outputs)."""
    return back_end(x).dense_product(x, weight) if isinstance(x, Tensor) else x @ weight


def activate(x: Tensor, name: str, bias: Tensor | None = None) -> Tensor:
    """The named activation of x + bias, for x shaped (rows, width)."""
    if x.dim() != 2 or (bias is not None and bias.shape != x.shape[1:]):
        raise ValueError(f"expected rows and one bias for each column, got shape {tuple(x.shape)}")
    if bias is None:
        return x if name == "identity" else back_end(x).activate(x, name=name)
    return back_end(x).activate(x, bias, name=name)


def dropout[SameRows: (Tensor, Sparse, Rows)](x: SameRows, rate: float, training: bool) -> SameRows:
    if not training or rate == 0:
        return x
    return back_end(x).dropout(x, rate=float(rate)) if isinstance(x, Tensor) else x.dropped(float(rate))
