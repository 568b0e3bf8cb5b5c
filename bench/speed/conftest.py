"""The options and the summary of the speed suite, which runs as `pytest bench/speed`."""

import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from bench.speed import report
from bench.speed.race import Race
from bench.speed.workloads import CITATIONS, ROWS, Case, cases
from graphnas.errors import InputError

_RACE = pytest.StashKey[Race]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("speed", "the engine against PyG").addoption
    add("--row", action="append", choices=ROWS, help="a row of the table; may be repeated (default: all)")
    add("--data", action="append", choices=(*CITATIONS, "photo"), help="deal all draws to these data sets")
    add("--draws", type=int, default=24, help="random draws for each row (default: 24)")
    add("--seed", type=int, default=0, help="the seed of the draws (default: 0)")
    add("--device", default="cpu", help="cpu, cuda or cuda:N")
    add("--peer-memory", type=float, help="GB that the peer may take on the CPU (default: 80%% of the machine's)")
    add("--timings", type=Path, help="the file to write or continue (default: a new one in out/speed)")


def _selected(config: pytest.Config) -> list[Case]:
    option = config.option
    return [case for row in option.row or ROWS for case in cases(row, option.draws, option.seed, option.data or ())]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "case" in metafunc.fixturenames:
        chosen = _selected(metafunc.config)
        metafunc.parametrize("case", chosen, ids=[f"{c.workload}-{i}-{c.data}" for i, c in enumerate(chosen)])


@pytest.fixture(scope="session")
def selected(pytestconfig: pytest.Config) -> list[Case]:
    return _selected(pytestconfig)


@pytest.fixture(scope="session")
def race(pytestconfig: pytest.Config) -> Iterator[Race]:
    option = pytestconfig.option
    path = option.timings or Path("out", "speed", time.strftime("%Y%m%d-%H%M%S.jsonl"))
    try:
        pytestconfig.stash[_RACE] = Race(path, option.device, int(1e9 * (option.peer_memory or 0)))
    except InputError as error:
        pytest.exit(str(error), 2)
    with pytestconfig.stash[_RACE] as race:
        yield race


def pytest_unconfigure(config: pytest.Config) -> None:
    """Runs after pytest-benchmark's many tables, so that the summary is what stays on the screen."""
    if (race := config.stash.get(_RACE, None)) and race.results:
        print(f"\n{report.text(list(race.results.values()))}\n\nThe timings are in {race.path}.")
