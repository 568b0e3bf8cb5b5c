"""A progress bar on standard error, with the best score so far and the time left."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from graphnas.search.clock import Clock

LOG_INTERVAL = 30.0
"""Seconds between lines when standard error is not a terminal."""


class Meter:
    def __init__(self, bar: Progress, clock: Clock) -> None:
        self._bar = bar
        self._clock = clock
        self._stage, self._note = "starting", ""
        self._began = self._logged = self._share_before = 0.0
        self._end = clock.deadline
        self._task = bar.add_task(self._stage, total=1.0, meter=self)

    def show(self, stage: str, count: str, share: float, best: float | None = None) -> None:
        """`share` of the stage's work is done. Under a budget, the clock says how much instead."""
        now = time.time()
        if stage != self._stage:
            self._stage, self._began, self._share_before, self._logged = stage, now, share, now - LOG_INTERVAL
        if self._clock.budget is not None:
            share = self._clock.elapsed / self._clock.budget
        else:
            gained = share - self._share_before
            self._end = now + (now - self._began) * (1 - share) / gained if gained > 0 else math.inf
        self._note = count if best is None else f"{count}, best {best:.4f}"
        self._bar.update(self._task, description=stage, completed=share)
        if not self._bar.console.is_terminal and now - self._logged >= LOG_INTERVAL:
            self._bar.console.print(f"{stage}: {self}", highlight=False)
            self._logged = now

    def __str__(self) -> str:
        """The bar redraws this by itself, so the time left counts down between results."""
        if self._end == math.inf:
            return self._note
        return f"{self._note}, {timedelta(seconds=round(max(0.0, self._end - time.time())))} left"


@contextmanager
def open_meter(clock: Clock, visible: bool) -> Iterator[Meter]:
    console = Console(stderr=True, quiet=not visible)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[meter]}")
    is_live = visible and console.is_terminal
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not is_live)
    with bar if is_live else nullcontext():
        yield Meter(bar, clock)
