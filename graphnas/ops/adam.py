"""Adam, with an L2 rate for each parameter."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from graphnas.ops.cpu import pointwise
from graphnas.ops.cpu.primitives import array
from graphnas.ops.placement import uses_kernels


class Optimizer(Protocol):
    def step(self) -> None: ...

    def zero_grad(self) -> None: ...


def adam(decays: Mapping[Tensor, float], lr: float) -> Optimizer:
    if all(uses_kernels(weight) and weight.is_contiguous() for weight in decays):
        return _KernelAdam(decays, lr)
    groups = [{"params": [w for w in decays if decays[w] == rate], "weight_decay": rate} for rate in {*decays.values()}]
    return torch.optim.Adam(groups, lr, fused=True)


class _KernelAdam:
    """`torch.optim.Adam` costs a second to import, and more for each step than a small model's whole pass."""

    def __init__(self, decays: Mapping[Tensor, float], lr: float) -> None:
        self._decays, self._lr = decays, lr
        self._moments = {weight: tuple(torch.zeros(weight.numel()).numpy() for _ in range(2)) for weight in decays}
        self._steps = dict.fromkeys(decays, 0)

    def step(self) -> None:
        for weight, decay in self._decays.items():
            if weight.grad is not None:
                self._steps[weight] += 1
                arrays = np.ravel(array(weight)), np.ravel(array(weight.grad)), *self._moments[weight]
                size, rates = weight.numel(), (float(self._lr), float(decay))
                pointwise.adam.spread(size, 16 * size, *arrays, *rates, self._steps[weight])

    def zero_grad(self) -> None:
        for weight in self._decays:
            weight.grad = None
