"""Figure 3: the sup winners and tunings on rand splits with fewer training nodes."""

from collections.abc import Iterator
from itertools import product

from pydantic import PositiveInt

from bench.cases import Case
from bench.methods import Method
from bench.profile import Data, Profile, Section


class Settings(Section):
    datasets: list[Data]
    sizes: list[PositiveInt]
    methods: list[Method]


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, size, method in product(settings.datasets, settings.sizes, settings.methods):
        yield profile.case("train-size", settings, data, "rand", method, train_size=size)
