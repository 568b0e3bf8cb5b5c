"""Timing one case on one side. Each function is meant for a process that does nothing else."""

import re
import statistics
from pathlib import Path
from typing import Literal, get_args

import torch
from pydantic import BaseModel

from bench import cases
from bench.speed.workloads import Case
from graphnas.nn.network import Network
from graphnas.training import device
from graphnas.training.loop import Epoch, fit
from graphnas.training.settings import TrainSettings

Side = Literal["ours", "plain", "expert"]
SIDES: tuple[Side, ...] = get_args(Side)
STYLES = SIDES[1:]
MOST_EPOCHS = 40
ENOUGH_SECONDS = 1.0


class Timing(BaseModel):
    """`epochs` are the seconds of each epoch after the warm-up. `peak_bytes` is the most that the process has held."""

    epochs: list[float]
    peak_bytes: int


def epoch_seconds(timing: Timing, side: Side) -> float:
    """The median. Between two middle values, the one that does not flatter the engine."""
    return (statistics.median_high if side == "ours" else statistics.median_low)(timing.epochs)


def is_enough(seconds: list[float], fewest: int) -> bool:
    """Slow cases get few epochs and fast ones many. The first, which allocates and may compile, never counts."""
    warm = seconds[1:]
    return len(warm) >= fewest and (len(warm) >= MOST_EPOCHS or sum(warm) >= ENOUGH_SECONDS)


def time_engine(case: Case, settings: TrainSettings) -> Timing:
    """Like the peer, and like a child in a search, it keeps no copy of the best weights."""
    seconds: list[float] = []

    def observe(epoch: Epoch, _: Network) -> bool:
        seconds.append(epoch.seconds)
        return is_enough(seconds, fewest=3)

    recipe, task = cases.parse(case.description), cases.task(case.data, case.split)
    outcome = fit(recipe, task, settings, seed=0, keep_weights=False, observer=observe).outcome
    if outcome.status != "ok":
        raise RuntimeError(f"{case.description} on {case.data}: {outcome.status}")
    return Timing(epochs=seconds[1:], peak_bytes=_peak_bytes(settings))


def time_peer(case: Case, style: Literal["plain", "expert"], settings: TrainSettings) -> Timing | None:
    """None if the peer runs out of memory."""
    from bench.peer.model import train  # the engine's process never loads PyG

    torch.manual_seed(0)
    recipe, task = cases.parse(case.description), cases.task(case.data, case.split)
    epochs = train(recipe, task, style, device.placement(settings).device)
    seconds: list[float] = []
    try:
        while not is_enough(seconds, fewest=1):
            seconds.append(next(epochs).seconds)
    except (MemoryError, RuntimeError) as error:
        if device.is_lack_of_memory(error):
            return None
        raise
    return Timing(epochs=seconds[1:], peak_bytes=_peak_bytes(settings))


def _peak_bytes(settings: TrainSettings) -> int:
    if settings.device != "cpu":
        return torch.cuda.max_memory_allocated(settings.device)
    # getrusage would report the parent's peak too, which a new process inherits.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
