"""What a search buys for its time. A cell is one search, and its rows are fresh trainings of the winner."""

from collections.abc import Iterator
from itertools import accumulate, product
from typing import Any

from pydantic import NonNegativeInt

from bench.cases import Case
from bench.methods import Method
from bench.profile import Data, Profile, Section, SplitName
from graphnas.search.records import Trial


class Settings(Section):
    """Each method runs `searches` search seeds. The first is the one behind Table 3, if their budgets agree."""

    columns: list[tuple[Data, SplitName]]
    methods: list[Method]
    searches: NonNegativeInt = 1


class Timed(Case):
    def from_trials(self, trials: list[Trial]) -> dict[str, Any]:
        """Each new best validation accuracy, and the training time up to it."""
        series: dict[str, list[float]] = {"seconds": [], "val_acc": []}
        for trial, seconds in zip(trials, accumulate(trial.seconds for trial in trials), strict=True):
            if trial.val_acc is not None and trial.val_acc > max(series["val_acc"], default=-1):
                series["seconds"].append(round(seconds, 3))
                series["val_acc"].append(trial.val_acc)
        return {"series": series}


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for (data, split), method in product(settings.columns, settings.methods):
        search = profile.search_for("search-time", data, split, method)
        for seed in range(profile.seed, profile.seed + settings.at(data, split, method).searches):
            own: dict[str, Any] = {"model": search.model_copy(update={"seed": seed, "recorded": False})}
            yield profile.case("search-time", settings, data, split, method, Timed, variant=f"search {seed}", **own)
