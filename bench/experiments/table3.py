"""Table 3: every method on every split of the citation graphs."""

from collections.abc import Iterator
from itertools import product

from bench.cases import Case
from bench.methods import Method
from bench.profile import Data, Profile, Section, SplitName


class Settings(Section):
    datasets: list[Data]
    splits: list[SplitName]
    methods: list[Method]


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, split, method in product(settings.datasets, settings.splits, settings.methods):
        yield profile.case("table3", settings, data, split, method)
