"""Transfer: the sup winners of some graphs, unchanged, on others, beside baselines that are tuned there."""

from collections.abc import Iterator
from itertools import product

from bench.cases import Case
from bench.methods import BASELINES, Method
from bench.profile import Data, Profile, Section, SplitName


class Settings(Section):
    sources: list[Data]
    datasets: list[Data]
    splits: list[SplitName]
    methods: list[Method]


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, split, method in product(settings.datasets, settings.splits, settings.methods):
        if method in BASELINES:
            yield profile.case("transfer", settings, data, split, method)
            continue
        for source in settings.sources:
            winner = profile.search_for("transfer", source, "sup", method)
            yield profile.case("transfer", settings, data, split, method, model=winner, variant=f"from {source}")
