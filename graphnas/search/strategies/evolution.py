"""Regularised evolution (Real et al. 2019)."""

from collections.abc import Iterator

from graphnas.search.strategies.guided import Guided
from graphnas.spaces.space import Choice

POPULATION = 50
TOURNAMENT = 10


class Evolution(Guided):
    """Changes one decision of the best among a few of the latest children."""

    def candidates(self) -> Iterator[Choice]:
        population = list(self.rewards)[-POPULATION:]
        while True:
            entrants = [population[i] for i in self.rng.integers(len(population), size=TOURNAMENT)]
            yield self.mutate(max(entrants, key=self.rewards.__getitem__))
