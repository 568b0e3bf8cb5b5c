"""The device that trains, and the memory it has."""

from pathlib import Path

import psutil
import torch

from graphnas import ops
from graphnas.errors import InputError
from graphnas.training.settings import TrainSettings

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def placement(settings: TrainSettings) -> ops.Placement:
    kind, _, number = settings.device.lower().partition(":")
    if kind not in ("cpu", "cuda") or (number and not number.isdecimal()):
        raise InputError(f"the device must be cpu, cuda or cuda:N, not {settings.device!r}")
    if kind == "cpu":
        return ops.Placement()
    if int(number or 0) >= torch.cuda.device_count():
        raise InputError(f"cannot use {settings.device}: this torch sees {torch.cuda.device_count()} CUDA devices")
    return ops.Placement(torch.device(kind, int(number or torch.cuda.current_device())))


def memory_limit(settings: TrainSettings) -> int:
    """The bytes that one training may take. It rests on total memory, not free memory, so that it is repeatable."""
    if settings.memory_limit:
        return settings.memory_limit
    device = placement(settings).device
    if device.type == "cuda":
        return int(0.9 * torch.cuda.get_device_properties(device).total_memory)
    total = psutil.virtual_memory().total
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        total = min(total, int(limit))
    return int(0.8 * total)


def is_lack_of_memory(error: BaseException) -> bool:
    """torch's CPU allocator raises a plain RuntimeError."""
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        words in str(error) for words in ("allocate memory", "bad_alloc")
    )
