"""What the stages of one search share."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphnas.search.clock import Clock
from graphnas.search.executor import Executor, WorkerDied
from graphnas.search.objective import Objective, Price
from graphnas.search.progress import Meter
from graphnas.search.records import Logs
from graphnas.search.settings import SearchSettings
from graphnas.spaces.space import Space
from graphnas.training.outcome import Outcome

CHILD, FINALIST = range(2)


@dataclass(frozen=True)
class Search:
    space: Space
    objective: Objective
    settings: SearchSettings
    executor: Executor
    logs: Logs
    clock: Clock
    meter: Meter

    def selection_seed(self, stage: int, number: int) -> int:
        """A seed of at least 2³¹, so that the ordinary seeds which score the winner are fresh."""
        return int(np.random.SeedSequence([self.settings.seed, stage, number]).generate_state(1)[0]) | 2**31

    def submit(self, price: Price, function: Callable[..., Any], *args: Any) -> Future[Any]:
        """The costliest start first, so that workers finish together; under a budget, the oldest, in case it ends."""
        priority = price.seconds if self.clock.budget is None else 0.0
        return self.executor.submit(function, *args, priority=priority, memory=price.bytes)

    def row_fields(self, outcome: Outcome) -> dict[str, Any]:
        return {**outcome.model_dump(), "elapsed": self.clock.elapsed}


def result_or(future: Future[Any], wrap: Callable[[Outcome], Any] = lambda outcome: outcome) -> Any:
    """A training's result, with the death of its worker as one more outcome."""
    try:
        return future.result()
    except WorkerDied:
        return wrap(Outcome(status="worker_died"))
