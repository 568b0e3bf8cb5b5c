"""The baselines by name: their descriptions, original settings and tuning spaces."""

from collections.abc import Sequence
from typing import Any

from baselines.appnp import AppnpRecipe
from baselines.arma import ArmaRecipe
from baselines.baseline import Baseline
from baselines.gat import GatRecipe
from baselines.gcn import GcnRecipe
from baselines.hgcn import HgcnRecipe
from graphnas.errors import InputError
from graphnas.spaces.cell import HYPER_PARAMETERS
from graphnas.spaces.space import Decision, Option, Space
from graphnas.spaces.tokens import one_of
from graphnas.training.recipe import split_description

BASELINES: dict[str, type[Baseline]] = {
    kind.name: kind for kind in (GcnRecipe, GatRecipe, ArmaRecipe, AppnpRecipe, HgcnRecipe)
}


def parse(description: str, **overrides: Any) -> Baseline:
    """The recipe of a description such as `gcn,hidden=16,lr=0.01`. Overrides other than None replace its settings."""
    tokens, settings = split_description(description, overrides)
    if len(tokens) != 1:
        raise InputError(f"a baseline's description is its name and then key=value items, not {description!r}")
    return _kind(tokens[0]).with_settings(settings)


def original(name: str, dataset: str) -> str:
    """The description with the authors' settings for this data set, or for Cora if they gave none."""
    space = tuning_space(name, dataset)
    return space.describe(space.portfolio[0])


def tuning_space(name: str, dataset: str) -> Space:
    """GraphNAS's grid of hyper-parameters, widened to hold the original settings, which are the portfolio."""
    return _Grid(_kind(name), dataset)


def _kind(name: str) -> type[Baseline]:
    return BASELINES[one_of(name.lower(), BASELINES, "baseline")]


class _Grid(Space):
    def __init__(self, kind: type[Baseline], dataset: str) -> None:
        self._kind, self._fixed = kind, dict(kind.elsewhere.get(dataset.lower(), {}))
        grid = {decision.name: decision.options for decision in HYPER_PARAMETERS}
        grid |= {name: grid[like] for name, like in kind.tuned_like.items()}
        start = kind.with_settings(self._fixed).model_dump()
        self.decisions = tuple(Decision(name, tuple(sorted({*values, start[name]}))) for name, values in grid.items())
        self.portfolio = (tuple(decision.options.index(start[decision.name]) for decision in self.decisions),)

    def describe_options(self, options: Sequence[Option]) -> str:
        chosen = {decision.name: option for decision, option in zip(self.decisions, options, strict=True)}
        return self._kind.with_settings(self._fixed | chosen).description
