"""What a search maximises: the validation score of a description. It holds no test label."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from graphnas.data.graph import Task
from graphnas.spaces import descriptions
from graphnas.training.cost import estimate
from graphnas.training.loop import Observer, fit
from graphnas.training.outcome import Outcome
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings


@dataclass(frozen=True)
class Price:
    """The cost of one training, computed from shapes and so the same on every run and machine."""

    seconds_per_epoch: float
    epochs: int
    bytes: int

    @property
    def seconds(self) -> float:
        return self.seconds_per_epoch * self.epochs


@dataclass(frozen=True)
class Objective:
    task: Task
    settings: TrainSettings = field(default_factory=TrainSettings)
    parse: Callable[[str], Recipe] = descriptions.parse

    def identity(self) -> dict[str, Any]:
        """All that the scores depend on, for telling whether a folder holds the same search."""
        settings = self.settings.model_dump(mode="json")
        return {"the data and split": self.task.fingerprint, **settings, "device": self.settings.device.split(":")[0]}

    def shortened(self, epochs: int | None = None, patience: int | None = None) -> Self:
        given = {name: value for name, value in (("epochs", epochs), ("patience", patience)) if value is not None}
        return replace(self, settings=self.settings.model_copy(update=given))

    def price(self, description: str) -> Price:
        cost = estimate(self.parse(description), self.task, self.settings)
        return Price(cost.seconds_per_epoch, cost.plan.epochs, cost.bytes)

    def train(self, description: str, seed: int, observer: Observer | None = None) -> Outcome:
        recipe = self.parse(description)
        return fit(recipe, self.task, self.settings, seed, keep_weights=False, observer=observer).outcome
