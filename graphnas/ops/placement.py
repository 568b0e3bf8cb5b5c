"""Where numbers live, and so which back end works on them."""

from dataclasses import dataclass
from types import ModuleType

import numpy as np
import torch
from torch import Tensor

from graphnas.ops import plain
from graphnas.ops.cpu import primitives


@dataclass(frozen=True)
class Placement:
    device: torch.device = torch.device("cpu")  # noqa: RUF009
    dtype: torch.dtype = torch.float32

    @staticmethod
    def of(x: Tensor) -> Placement:
        return Placement(x.device, x.dtype)

    @property
    def is_cpu(self) -> bool:
        return self.device.type == "cpu"

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device, self.dtype)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, device=self.device, dtype=self.dtype)


def uses_kernels(where: Tensor | Placement) -> bool:
    return where.dtype == torch.float32 and where.is_cpu


def back_end(where: Tensor | Placement) -> ModuleType:
    return primitives if uses_kernels(where) else plain
