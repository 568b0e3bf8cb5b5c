"""Transfer: the sup winners of some graphs, unchanged, on others, beside baselines that are tuned there."""

from collections.abc import Iterator
from itertools import product

from pydantic import Field

from bench.cases import Case
from bench.methods import BASELINES, Method
from bench.profile import Data, Profile, Section, SplitName


class Settings(Section):
    sources: list[Data]
    datasets: list[Data]
    splits: list[SplitName]
    methods: list[Method]
    afresh: list[Method] = Field(default_factory=list)
    """Methods that search each of `datasets` itself."""


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, split, method in product(settings.datasets, settings.splits, settings.methods):
        if method in BASELINES:
            yield profile.case("transfer", settings, data, split, method)
            continue
        for source in settings.sources:
            winner = profile.search_for("table3", source, "sup", method)
            yield profile.case("transfer", settings, data, split, method, model=winner, variant=f"from {source}")
    for data, split, method in product(settings.datasets, settings.splits, settings.afresh):
        yield profile.case("transfer", settings, data, split, method, variant="afresh")
