"""When a child stops before its last epoch: by successive halving, or because the budget says so."""

import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphnas.search.clock import TRAININGS_LEFT
from graphnas.search.objective import Objective
from graphnas.search.records import Trial
from graphnas.training.loop import Epoch
from graphnas.training.outcome import Outcome

RUNGS = (1 / 8, 1 / 4, 1 / 2)
"""Shares of a child's epochs at which it must be in the better half of the latest children to have got there."""
EARLIEST_RUNG = 10
FEWEST_RIVALS = 6
LATEST_RIVALS = 100
SHORTEST_SECONDS = 1.0


def halving_bars(earlier: Sequence[Trial]) -> dict[int, float]:
    """The score to reach at each rung. The bars travel with a child, so they do not depend on who finishes first."""
    latest = earlier[-LATEST_RIVALS:]
    rivals = {rung: [trial.rungs[rung] for trial in latest if rung in trial.rungs] for rung in range(len(RUNGS))}
    return {rung: statistics.median(scores) for rung, scores in rivals.items() if len(scores) >= FEWEST_RIVALS}


@dataclass
class Stopper:
    """Watches one training in its worker, and remembers why it stopped it."""

    epochs: int
    bars: dict[int, float]
    deadline: float = math.inf
    cut_after: int | None = None
    rungs: dict[int, float] = field(default_factory=dict)
    halved: bool = False
    cut_at: int | None = None

    def train(self, objective: Objective, description: str, seed: int) -> tuple[Outcome, Stopper]:
        start = time.time()
        self._stop_time = start + (self.deadline - start) / TRAININGS_LEFT
        self._score = 0.0
        return objective.train(description, seed, self._should_stop), self

    def _should_stop(self, epoch: Epoch, _network: object) -> bool:
        if epoch.index == 1:
            self._stop_time = max(self._stop_time, time.time() + SHORTEST_SECONDS)
        if epoch.improved:
            self._score = epoch.val_score
        for rung, share in enumerate(RUNGS):
            if epoch.index == int(share * self.epochs) >= EARLIEST_RUNG:
                self.rungs[rung] = self._score
                self.halved = self._score < self.bars.get(rung, 0.0)
        is_due = epoch.index == self.cut_after or time.time() > self._stop_time
        if is_due and not self.halved and epoch.index < self.epochs:
            self.cut_at = epoch.index
        return self.halved or self.cut_at is not None
