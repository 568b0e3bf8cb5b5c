"""Bayesian optimisation: a model of the rewards picks among the neighbours of the best children."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from graphnas.search.strategies.base import CostOf
from graphnas.search.strategies.gaussian import ChoiceProcess
from graphnas.search.strategies.guided import Guided
from graphnas.spaces.space import Choice, Space

PARENTS, NEIGHBOURS, STRANGERS = 10, 300, 100
OPTIMISM = 1.0
LOWEST_TARGET = -1.0
"""Poor children all count as this, in deviations, since their order says nothing about the best."""
MODELLED = 300
SHORTLIST, DOUBLING_PENALTY = 6, 0.05
"""Within a shortlist, twice the cost must promise this many more deviations of reward."""


class Surrogate(Guided):
    """Proposes the candidate with the highest upper confidence bound, under a Gaussian process on ranked rewards."""

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        super().__init__(space, seed, cost)
        self._process = ChoiceProcess(space.decisions)

    def candidates(self) -> Iterator[Choice]:
        rewards = np.array(list(self.rewards.values()))
        best_first = np.argsort(-rewards, kind="stable")
        told, targets = np.array(list(self.rewards))[best_first], _normal_scores(rewards)[best_first]
        modelled = _thinned(len(told))
        pending = np.array(self.pending[-MODELLED:], int).reshape(-1, len(self.sizes))
        drawn = self._draw(told[:PARENTS])
        mean, deviation = self._process.predict(told[modelled], targets[modelled], pending, drawn)
        # Rounded, so that the last bits of one machine's linear algebra cannot break a tie.
        bounds = dict(zip(map(tuple, drawn.tolist()), (mean + OPTIMISM * deviation).round(6).tolist(), strict=True))
        ranked = filter(self.is_new, sorted(bounds, key=bounds.__getitem__, reverse=True))
        while shortlist := list(itertools.islice(ranked, SHORTLIST)):
            yield from sorted(shortlist, key=lambda choice: self._penalty(choice) - bounds[choice])

    def _draw(self, parents: np.ndarray) -> np.ndarray:
        """Parents with one decision drawn again, or two, or three; and some uniform choices."""
        neighbours = parents[self.rng.integers(len(parents), size=NEIGHBOURS)]
        for count in (NEIGHBOURS, NEIGHBOURS * 2 // 5, NEIGHBOURS // 10):
            positions = self.rng.integers(len(self.sizes), size=count)
            neighbours[np.arange(count), positions] = self.rng.integers(self.sizes[positions])
        return np.concatenate([neighbours, self.rng.integers(self.sizes, size=(STRANGERS, len(self.sizes)))])

    def _penalty(self, choice: Choice) -> float:
        return DOUBLING_PENALTY * math.log2(self.cost_of(choice) or 1.0)


def _normal_scores(rewards: np.ndarray) -> np.ndarray:
    ordered = np.sort(rewards)
    ranks = (ordered.searchsorted(rewards, "left") + ordered.searchsorted(rewards, "right") + 1) / 2
    scores = np.maximum(ndtri(ranks / (len(rewards) + 1)), LOWEST_TARGET)
    return (scores - scores.mean()) / (scores.std() or 1.0)


def _thinned(count: int) -> np.ndarray:
    """The ranks to model, so that a proposal's cost has a bound: the best, and an even spread of the rest."""
    if count <= MODELLED:
        return np.arange(count)
    half = MODELLED // 2
    return np.concatenate([np.arange(half), np.linspace(half, count - 1, half).astype(int)])
