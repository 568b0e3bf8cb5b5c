"""A profile: which experiments to run, and at what budget."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from bench.cases import Case
from bench.methods import BASELINES, BEYOND_PAPER
from bench.rows import Budget, Frozen, Search
from graphnas.data.load import NAMES
from graphnas.spaces.portfolio import PORTFOLIO
from graphnas.training.settings import TrainSettings

Data = Annotated[str, AfterValidator(lambda name: name.lower() if name.lower() in NAMES else name)]
SplitName = Annotated[str, AfterValidator(str.lower)]


class Overridable(Frozen):
    """Settings with exceptions: `where."pubmed sup"` changes them for whatever all of its words describe."""

    where: dict[str, dict[str, Any]] = Field(default_factory=dict)

    def at(self, *words: str) -> Self:
        """Of several exceptions that apply, the last wins."""
        fields = self.model_dump(exclude={"where"})
        for condition, changes in self.where.items():
            if set(condition.lower().split()) <= {word.lower() for word in words}:
                fields |= changes
        return type(self)(**fields)

    @model_validator(mode="after")
    def _exceptions_are_valid(self) -> Self:
        for changes in self.where.values():
            type(self)(**self.model_dump(exclude={"where"}) | changes)
        return self


class Budgets(Budget, Overridable):
    """The [search], [plus] and [tuning] tables."""


class Section(Overridable):
    """What every experiment's table holds. With no seeds an entry is skipped."""

    seeds: int = Field(ge=0, le=10_000)
    epochs: PositiveInt | None = None
    patience: NonNegativeInt | None = None


class Profile(Frozen):
    """`seed` seeds the searches and is the first of the final seeds. After `minutes`, unfinished work is left out."""

    seed: int = Field(default=0, ge=0, lt=2**31)
    minutes: PositiveFloat | None = None
    search: Budgets = Budgets()
    plus: Budgets = Budgets(children=100, repeats=3, window=8)
    tuning: Budgets = Budgets(children=100, top_k=1, repeats=0, window=4)
    experiments: dict[str, Section] = Field(default_factory=dict)

    def case(
        self,
        experiment: str,
        section: Section,
        data: str,
        split: str,
        method: str,
        kind: type[Case] = Case,
        **fields: Any,
    ) -> Case:
        """A case at its section's budget. Unless `fields` give a model, it is the winner of the method's search."""
        section = section.at(data, split, method)
        defaults: dict[str, Any] = {
            "model": fields.get("model") or self.search_for(experiment, data, split, method),
            "seeds": range(self.seed, self.seed + section.seeds),
            "settings": TrainSettings(epochs=section.epochs, patience=section.patience),
        }
        return kind(experiment=experiment, data=data, split=split, method=method, **defaults | fields)

    def search_for(self, experiment: str, dataset: str, split: str, method: str) -> Search:
        """The search that `method` stands for. The rand splits reuse sup's, and never test on its validation nodes."""
        split = "sup" if split in ("rand", "rand-semi") else split
        budgets = self.tuning if method in BASELINES else self.plus if method in BEYOND_PAPER else self.search
        budget = budgets.at(experiment, dataset, split, method).model_dump(exclude={"where"})
        if method == "portfolio":
            budget["children"] = min(budget["children"], len(PORTFOLIO))
        return Search(method=method, dataset=dataset, split=split, seed=self.seed, **budget)
