"""Adam, with an L2 rate for each parameter."""

from collections.abc import Mapping
from typing import Protocol

import torch
from torch import Tensor

from graphnas.ops.cpu import pointwise
from graphnas.ops.cpu.autograd import array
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
        self._lr = float(lr)
        self._slots = [_Slot(weight, float(decay)) for weight, decay in decays.items()]

    @torch.no_grad()
    def step(self) -> None:
        for slot in self._slots:
            if (grad := slot.weight.grad) is not None:
                slot.steps += 1
                args = slot.values, array(grad).ravel(), slot.mean, slot.square, self._lr, slot.decay, slot.steps
                pointwise.adam.spread(slot.values.size, 16 * slot.values.size, *args)

    def zero_grad(self) -> None:
        for slot in self._slots:
            slot.weight.grad = None


class _Slot:
    def __init__(self, weight: Tensor, decay: float) -> None:
        self.weight, self.decay, self.steps = weight, decay, 0
        self.values = array(weight).ravel()
        self.mean, self.square = (array(torch.zeros_like(weight)).ravel() for _ in range(2))
