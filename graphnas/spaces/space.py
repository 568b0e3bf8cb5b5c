"""What every search space offers to every strategy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

Option = str | int | float
Choice = tuple[int, ...]
"""One option's position for each decision of a space."""


@dataclass(frozen=True)
class Decision:
    """A categorical decision. Decisions of one name, such as each layer's `heads`, have the same options."""

    name: str
    options: tuple[Option, ...]


class Space(ABC):
    """A sequence of decisions. Different choices may have the same description, and are then the same model."""

    decisions: tuple[Decision, ...]
    portfolio: tuple[Choice, ...] = ()
    """Known-good choices to try first."""

    @abstractmethod
    def describe_options(self, options: Sequence[Option]) -> str:
        """The description of the model with these options, one for each decision."""

    def describe(self, choice: Choice) -> str:
        return self.describe_options([d.options[i] for d, i in zip(self.decisions, choice, strict=True)])
