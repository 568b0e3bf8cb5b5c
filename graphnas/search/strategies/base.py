"""The contract that every strategy keeps."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from graphnas.spaces.space import Choice, Space

CostOf = Callable[[Choice], float]


class Strategy(ABC):
    """Proposes choices and is told their rewards.

    Several proposals may be outstanding; they are told in the order in which they were asked. What a strategy proposes
    depends only on its seed and on that sequence of calls, so replaying the calls restores it. `cost` gives a choice's
    computed training time, which is infinite if it would not fit in memory.
    """

    window: ClassVar[int] = 16
    """How many proposals are outstanding unless the user says otherwise."""
    learns: ClassVar[bool] = True
    """Whether rewards change the proposals. If not, nothing needs to wait for them."""
    is_thrifty: ClassVar[bool] = False
    """Whether it starts cheap and lets children grow dearer with the search, and has poor children stopped early."""

    def __init__(self, space: Space, seed: int, cost: CostOf | None = None) -> None:
        self.space = space
        self.cost = cost
        self.rng = np.random.default_rng(seed)
        self.sizes = np.array([len(decision.options) for decision in space.decisions])

    @abstractmethod
    def ask(self) -> Choice | None:
        """The next choice to try, or None when nothing new is left."""

    @abstractmethod
    def tell(self, choice: Choice, reward: float | None) -> None:
        """The reward, from 0 to 1, of the oldest outstanding proposal; None if it failed."""

    def uniform(self) -> Choice:
        return tuple(self.rng.integers(self.sizes).tolist())
