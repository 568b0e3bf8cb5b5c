"""A space and an objective with a known optimum, which need no training."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from types import SimpleNamespace

from graphnas.search.executor import Executor
from graphnas.search.objective import Objective, Price
from graphnas.spaces.space import Decision, Space
from graphnas.training.outcome import Outcome


class ToySpace(Space):
    def __init__(self, sizes=(6, 6, 6, 6), portfolio=()):
        self.decisions = tuple(Decision(f"d{i}", tuple("abcdefghij"[:size])) for i, size in enumerate(sizes))
        self.portfolio = portfolio

    def describe_options(self, options):
        return "".join(options)


def reward(description):
    """The share of the decisions that are `c`."""
    return description.count("c") / len(description)


@dataclass(frozen=True)
class ToyObjective(Objective):
    """Its score climbs to `reward` over the epochs, with noise from the seed. A first letter `f` diverges."""

    task: object = field(default_factory=lambda: SimpleNamespace(fingerprint="toy"))
    pause: float = 0.0

    def price(self, description):
        return Price(1e-3 * (1 + description.count("b")), self.settings.epochs or 8, 0)

    def train(self, description, seed, observer=None):
        if description.startswith("f"):
            return Outcome(status="diverged", epochs=1)
        final, price = 0.1 + 0.7 * reward(description) + 0.2 * random.Random(seed).random(), self.price(description)
        for index in range(1, price.epochs + 1):
            time.sleep(self.pause)
            score = final * index / price.epochs
            if observer and observer(SimpleNamespace(index=index, improved=True, val_score=score), None):
                break
        return Outcome(status="ok", val_acc=score, val_score=score, epochs=index, seconds_per_epoch=self.pause)


class Threads(Executor):
    """Finishes jobs in a shuffled order."""

    def __init__(self, workers=1):
        self._pool, self._workers, self.submitted = ThreadPoolExecutor(workers), workers, 0

    @property
    def workers(self):
        return self._workers

    def submit(self, function, *args, priority=0.0, memory=0):
        self.submitted += 1
        delay = random.Random(self.submitted).random() * 0.002 * (self._workers > 1)
        return self._pool.submit(lambda: time.sleep(delay) or function(*args))

    def close(self):
        self._pool.shutdown(cancel_futures=True)
