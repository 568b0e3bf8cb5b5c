"""What the strategies beyond the paper share: a portfolio first, no repeats, and a ceiling on cost."""

import itertools
import math
import statistics
from abc import abstractmethod
from collections.abc import Iterator

from graphnas.search.strategies.base import CostOf, Strategy
from graphnas.spaces.space import Choice, Space

CANDIDATES = 100
"""Candidates tried for one proposal before turning to uniform draws, and again before settling for the cheapest."""
LARGEST_LISTED_SPACE = 200_000


class Portfolio(Strategy):
    """The space's known-good choices, cheapest first, and nothing else."""

    learns = False
    is_thrifty = True

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        super().__init__(space, seed, cost)
        self._portfolio = iter(sorted(space.portfolio, key=self.cost_of))

    def ask(self) -> Choice | None:
        return next(self._portfolio, None)

    def tell(self, choice: Choice, reward: float | None) -> None:
        pass

    def cost_of(self, choice: Choice) -> float:
        return self.cost(choice) if self.cost else 0.0


class Guided(Portfolio):
    """After the portfolio, proposes the first of `candidates` that is a new model and under the ceiling.

    The ceiling grows with the computed cost of the search so far. So the search needs no clock to suit any budget, and
    a longer search only continues a shorter one.
    """

    learns = True
    warm_up = 10
    """Rewards to wait for before `candidates` is trusted. Until then, proposals vary the portfolio or are uniform."""

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        super().__init__(space, seed, cost)
        self.proposed: set[str] = set()
        self.pending: list[Choice] = []
        self.rewards: dict[Choice, float] = {}
        self._spent = 0.0
        starts = space.portfolio or [self.uniform() for _ in range(15)]
        self._typical = statistics.median([cost for cost in map(self.cost_of, starts) if cost < math.inf] or [0.0])

    @abstractmethod
    def candidates(self) -> Iterator[Choice]:
        """Choices worth trying, the most promising first."""

    def ask(self) -> Choice | None:
        choice = super().ask() or self._first_affordable() or self._any_new()
        if choice is not None:
            self.proposed.add(self.space.describe(choice))
            self.pending.append(choice)
            if (cost := self.cost_of(choice)) < math.inf:
                self._spent += cost
        return choice

    def tell(self, choice: Choice, reward: float | None) -> None:
        self.pending.remove(choice)
        self.rewards[choice] = reward or 0.0

    def is_new(self, choice: Choice) -> bool:
        return self.space.describe(choice) not in self.proposed

    def mutate(self, choice: Choice) -> Choice:
        """Change one decision."""
        position = self.rng.choice(len(choice), p=(self.sizes > 1) / (self.sizes > 1).sum())
        option = (choice[position] + self.rng.integers(1, self.sizes[position])) % self.sizes[position]
        return (*choice[:position], int(option), *choice[position + 1 :])

    def _explore(self) -> Choice:
        portfolio = self.space.portfolio
        if portfolio and self.rng.random() < 0.5:
            return self.mutate(self.mutate(portfolio[self.rng.integers(len(portfolio))]))
        return self.uniform()

    def _first_affordable(self) -> Choice | None:
        if (self.sizes == 1).all():
            return None
        preferred = itertools.islice(self.candidates() if len(self.rewards) >= self.warm_up else (), CANDIDATES)
        explored = (self._explore() for _ in range(CANDIDATES))
        # Slower than the search grows, since a finalist is paid for many times over: by retrainings and by the test.
        ceiling = max(math.sqrt(self._spent * self._typical) / 2, self._typical)
        costs = {}
        for choice in filter(self.is_new, itertools.chain(preferred, explored)):
            costs[choice] = self.cost_of(choice)
            if costs[choice] <= ceiling:
                return choice
        return min(costs, key=costs.__getitem__, default=None)

    def _any_new(self) -> Choice | None:
        every_choice = itertools.product(*map(range, self.sizes))
        return next(filter(self.is_new, itertools.islice(every_choice, LARGEST_LISTED_SPACE)), None)
