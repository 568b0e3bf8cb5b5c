"""Turning a function of arrays into a differentiable function of tensors.

Small models spend most of their time calling torch, so the back end crosses into NumPy once for each primitive.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

Pullback = Callable[[np.ndarray, Sequence[bool]], tuple[np.ndarray | None, ...]]
"""From the output's gradient and which inputs want theirs, the inputs' gradients."""
Result = tuple[np.ndarray, Pullback]


def array(x: Tensor) -> np.ndarray:
    """A view of x's numbers, or a copy if they are not contiguous."""
    values = (x.detach() if torch.is_grad_enabled() else x).numpy()
    return values if values.flags.c_contiguous else x.detach().contiguous().numpy()


def empty(*shape: int) -> np.ndarray:
    """Wide rows start on a cache line. torch's would too, but glibc seldom reuses the aligned blocks that it frees."""
    if shape[-1] < 32:
        return np.empty(shape, np.float32)
    spare = np.empty(4 * math.prod(shape) + 64, np.uint8)
    return np.ndarray(shape, np.float32, spare, -spare.ctypes.data % 64)


def primitive(function: Callable[..., Result]) -> Callable[..., Tensor]:
    """The wrapper takes tensors by position, which reach `function` as arrays, and all else by keyword."""

    def wrapper(*tensors: Tensor, **constants: Any) -> Tensor:
        if torch.is_grad_enabled():
            return _Node.apply(partial(function, **constants), *tensors)
        return torch.from_numpy(function(*map(array, tensors), **constants)[0])

    return wrapper


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, function: Callable[..., Result], *tensors: Tensor) -> Tensor:
        out, ctx.pullback = function(*map(array, tensors))
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        if torch.is_grad_enabled():
            raise RuntimeError("the CPU kernels have no second derivative; convert the model to float64 to get one")
        grads = ctx.pullback(array(grad), ctx.needs_input_grad[1:])
        return None, *[None if values is None else torch.from_numpy(values) for values in grads]
