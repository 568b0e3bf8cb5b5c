"""The time budget, and forecasts of what still fits in it."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

MARGIN = 1.3
"""Forecasts are this much longer than the median epoch suggests."""
TRAININGS_LEFT = 2.5
"""A child may take the time left divided by this, so that it can be trained again if it wins."""
GRACE = 15.0
"""Seconds past the budget to wait for a stage's very first result, without which there would be no answer."""
SET_UP = 0.05
"""Seconds that a training takes besides its epochs."""


@dataclass(frozen=True)
class Clock:
    """Wall time since `origin`, which is set back by the time that earlier sittings took."""

    origin: float
    budget: float | None = None

    @property
    def deadline(self) -> float:
        return math.inf if self.budget is None else self.origin + self.budget

    @property
    def elapsed(self) -> float:
        return time.time() - self.origin

    @property
    def remaining(self) -> float:
        return self.deadline - time.time()

    def timeout(self, keep: float) -> float | None:
        """How long one may wait and still have `keep` seconds left."""
        return None if self.budget is None else max(0.0, self.remaining - keep)


def forecast(seconds_per_epoch: float, epochs: float) -> float:
    return SET_UP + MARGIN * seconds_per_epoch * epochs


def makespan(durations: Sequence[float], workers: int) -> float:
    """Graham's bound on the time that `workers` take over these jobs."""
    return sum(durations) / workers + max(durations, default=0.0) * (1 - 1 / workers)
