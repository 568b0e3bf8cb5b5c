"""The search strategy of Gao et al., "Graph Neural Architecture Search" (IJCAI 2020)."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np
from scipy.special import entr

from graphnas.search.strategies.base import CostOf, Strategy
from graphnas.search.strategies.controller import Controller, Step
from graphnas.spaces.space import Choice, Space

LEARNING_RATE = 3.5e-4
ENTROPY_WEIGHT = 1e-4
BASELINE_DECAY = 0.95
LARGEST_IMPORTANCE = 2.0


class Reinforce(Strategy):
    """Every child updates the controller by ascending Σ_t (R_t − b_t) ∇log p(m_t | m_<t) with Adam.

    R_t is the reward plus 1e-4 times step t's entropy, and b_t a moving average of earlier R_t. A failed child earns 0.
    With a window of 1 that is the paper's Algorithm 1. With more, the weights move between a proposal and its reward,
    so the gradient is taken at the present weights and weighted by p_now / p_then, truncated.
    """

    window = 32

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        super().__init__(space, seed, cost)
        self.controller = Controller(space.decisions, self.rng)
        self._optimiser = Adam(self.controller.weights)
        self._baseline: np.ndarray | None = None
        self._outstanding: deque[tuple[int, list[Step]]] = deque()

    def ask(self) -> Choice:
        draws = self.rng.random(len(self.sizes))
        steps = self.controller.roll_out(lambda position, p: int(p[:-1].cumsum().searchsorted(draws[position])))
        self._outstanding.append((self._optimiser.updates, steps))
        return tuple(step.option for step in steps)

    def tell(self, choice: Choice, reward: float | None) -> None:
        updates_then, then = self._outstanding.popleft()
        is_stale = updates_then != self._optimiser.updates
        now = self.controller.roll_out(lambda position, _: choice[position]) if is_stale else then
        importance = min(math.exp(log_probability(now) - log_probability(then)), LARGEST_IMPORTANCE)
        rewards = (reward or 0.0) + ENTROPY_WEIGHT * np.array([entr(step.probabilities).sum() for step in now], float)
        if self._baseline is None:
            self._baseline = rewards
            return
        self._optimiser.ascend(self.controller.gradient(now, importance * (rewards - self._baseline)))
        self._baseline = BASELINE_DECAY * self._baseline + (1 - BASELINE_DECAY) * rewards


def log_probability(steps: Sequence[Step]) -> float:
    return sum(math.log(step.probabilities[step.option]) for step in steps)


class Adam:
    """torch's Adam with its default moments, on one flat array in place."""

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights
        self.updates = 0
        self._mean = np.zeros_like(weights)
        self._square = np.zeros_like(weights)

    def ascend(self, gradient: np.ndarray) -> None:
        self.updates += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.001 * (gradient * gradient - self._square)
        correction = math.sqrt(1 - 0.999**self.updates)
        rate = LEARNING_RATE * correction / (1 - 0.9**self.updates)
        self.weights += rate * self._mean / (np.sqrt(self._square) + 1e-8 * correction)
