"""How much of an epoch is dense matrix products, and how fast this machine can multiply."""

import timeit
from functools import cache

import torch
from pydantic import BaseModel
from torch.profiler import profile

from bench import cases
from bench.speed.workloads import Case
from graphnas import ops
from graphnas.training import device
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

_PRODUCTS = ("aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm")
_SIZE = 1024


class DenseWork(BaseModel):
    """The dense products that the engine really performs in one epoch, and the machine's best flops per second."""

    flops: int
    seconds: float
    machine_rate: float


def dense_work(case: Case, settings: TrainSettings) -> DenseWork:
    recipe, task = cases.parse(case.description), cases.task(case.data, case.split)
    with profile(with_flops=True) as trace:
        fit(recipe, task, settings.model_copy(update={"epochs": 1}), seed=0, keep_weights=False)
    products = [event for event in trace.events() if event.name in _PRODUCTS]
    return DenseWork(
        flops=sum(event.flops for event in products),
        seconds=1e-6 * sum(event.device_time_total or event.cpu_time_total for event in products),
        machine_rate=_multiply_rate(device.placement(settings).device),
    )


@cache
def _multiply_rate(where: torch.device) -> float:
    """The best of several large square products, by torch and by the engine."""
    a, b = torch.rand(2, _SIZE, _SIZE, device=where)
    products = lambda: torch.mm(a, b)[0, 0].item(), lambda: ops.linear(a, b)[0, 0].item()
    return 2 * _SIZE**3 / min(min(timeit.repeat(product, number=1, repeat=10)) for product in products)
