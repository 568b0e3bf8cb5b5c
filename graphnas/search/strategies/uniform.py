"""Random search, the paper's GraphNAS-R."""

from graphnas.search.strategies.base import Strategy
from graphnas.spaces.space import Choice


class Random(Strategy):
    """Draws every decision uniformly and independently."""

    learns = False

    def ask(self) -> Choice:
        return self.uniform()

    def tell(self, choice: Choice, reward: float | None) -> None:
        pass
