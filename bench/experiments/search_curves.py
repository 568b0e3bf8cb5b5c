"""Figure 4. A row is one search: its children's scores, and one fresh training of its winner."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from bench.cases import Case
from bench.methods import Method
from bench.profile import Data, Profile, Section, SplitName
from graphnas.search.records import Trial


class Settings(Section):
    """`seeds` counts searches. The first is the one behind Table 3, if their budgets agree."""

    columns: list[tuple[Data, SplitName]]
    methods: list[Method]


class Curve(Case):
    def from_trials(self, trials: list[Trial]) -> dict[str, Any]:
        scores = [trial.val_acc and round(trial.val_acc, 4) for trial in trials]
        return {"series": {"val_acc": scores, "seconds": [round(trial.seconds, 2) for trial in trials]}}


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for (data, split), method in product(settings.columns, settings.methods):
        search = profile.search_for("search-curves", data, split, method)
        for seed in range(profile.seed, profile.seed + settings.at(data, split, method).seeds):
            live = search.model_copy(update={"seed": seed, "recorded": False})
            own = {"model": live, "seeds": range(seed, seed + 1), "variant": f"search {seed}"}
            yield profile.case("search-curves", settings, data, split, method, Curve, **own)
