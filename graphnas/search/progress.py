"""A progress bar on standard error, with the best score so far and the time left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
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
        self._task = bar.add_task("starting", total=1.0, note="")
        self._stage = ""
        self._began = self._logged = 0.0
        self._share_before = 0.0

    def show(self, stage: str, count: str, share: float, best: float | None = None) -> None:
        """`share` of the stage's work is done. Under a budget, the clock says how much instead."""
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._began, self._share_before, self._logged = stage, now, share, now - LOG_INTERVAL
        left = None
        if self._clock.budget is not None:
            share, left = self._clock.elapsed / self._clock.budget, max(0.0, self._clock.remaining)
        elif share > self._share_before:
            left = (now - self._began) * (1 - share) / (share - self._share_before)
        notes = [count]
        if best is not None:
            notes.append(f"best {best:.4f}")
        if left is not None:
            notes.append(f"{timedelta(seconds=round(left))} left")
        self._bar.update(self._task, description=stage, completed=share, note=", ".join(notes))
        if not self._bar.console.is_terminal and now - self._logged >= LOG_INTERVAL:
            self._bar.console.print(f"{stage}: {', '.join(notes)}", highlight=False)
            self._logged = now


@contextmanager
def open_meter(clock: Clock, visible: bool) -> Iterator[Meter]:
    console = Console(stderr=True, quiet=not visible)
    columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[note]}")
    is_live = visible and console.is_terminal
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not is_live)
    if is_live:
        bar.start()
    try:
        yield Meter(bar, clock)
    finally:
        if is_live:
            bar.stop()
