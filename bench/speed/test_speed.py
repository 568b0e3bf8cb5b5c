"""The speed suite: each case beside plain and expert PyG, and the limits that fail it."""

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from bench.speed.race import Race
from bench.speed.tables import mean_speed_up
from bench.speed.timing import SIDES, Side
from bench.speed.workloads import WIDEST_CASES, Case

LEAST_SPEED_UP_ON_CORA = 12
MOST_BYTES_OF_THE_WIDEST = 2e9


class _Clock:
    """Epochs are timed inside the sides' own processes. This clock hands their durations to pytest-benchmark."""

    now = 0.0

    def read(self) -> float:
        return self.now

    def advance(self, seconds: list[float]) -> None:
        self.now += seconds.pop(0)


_CLOCK = _Clock()


@pytest.mark.benchmark(timer=_CLOCK.read)
@pytest.mark.parametrize("side", SIDES)
def test_epoch(side: Side, case: Case, race: Race, benchmark: BenchmarkFixture) -> None:
    if not (timing := race.result(case).timings.get(side)):
        pytest.skip("the peer does not fit in memory")
    benchmark.group = f"{case.data} {case.split}: {case.description}"
    benchmark.pedantic(_CLOCK.advance, (list(timing.epochs),), rounds=len(timing.epochs))


def test_the_macro_space_on_cora_is_far_faster_than_plain_pyg(race: Race, selected: list[Case]) -> None:
    if not (drawn := [case for case in selected if (case.workload, case.data) == ("macro", "cora")]):
        pytest.skip("the macro space on Cora was not selected")
    assert mean_speed_up([race.result(case) for case in drawn], "plain") >= LEAST_SPEED_UP_ON_CORA


def test_the_widest_child_trains_in_little_memory(race: Race, selected: list[Case]) -> None:
    if WIDEST_CASES[0] not in selected:
        pytest.skip("the widest children were not selected")
    assert race.result(WIDEST_CASES[0]).timings["ours"].peak_bytes < MOST_BYTES_OF_THE_WIDEST
