"""The draws, the counting and the tables. Nothing here depends on how long anything takes."""

import pytest

from bench.speed import report, timing
from bench.speed.dense import DenseWork, dense_work
from bench.speed.race import Race, Result
from bench.speed.tables import tables
from bench.speed.timing import Timing, epoch_seconds, is_enough
from bench.speed.workloads import WIDEST_CASES, WORKLOADS, Case, cases
from graphnas.errors import InputError
from graphnas.search.journal import Journal
from graphnas.training.settings import TrainSettings

TINY = "synthetic:nodes=300,features=20,classes=3"


def result(case, dense_seconds=0.0, **sides):
    """Each side's figure is both its seconds and its gigabytes."""
    return Result(
        case=case,
        timings={side: Timing(epochs=[value], peak_bytes=int(1e9 * value)) for side, value in sides.items()},
        dense=DenseWork(flops=3 * 10**10, seconds=dense_seconds, machine_rate=5e10),
        peer_memory=16 * 10**9,
        machine="a test machine",
        code="0",
    )


A, B, C = cases("macro", 3, seed=0)
RESULTS = [
    result(A, ours=1, plain=10, expert=2, dense_seconds=0.7),
    result(B, ours=2, plain=80, expert=200, dense_seconds=0.7),
    result(C, ours=5, expert=5),
    result(WIDEST_CASES[0], ours=1, expert=5),
]


@pytest.mark.parametrize("row", WORKLOADS)
def test_draws_follow_the_seed_and_cover_the_row_evenly(row):
    drawn, workload = cases(row, 24, seed=0), WORKLOADS[row]
    assert drawn[:5] == cases(row, 5, seed=0)
    assert len({*drawn, *cases(row, 24, seed=1)}) == 48
    for name in workload.data:
        assert sum(case.data == name for case in drawn) == 24 // len(workload.data)
    assert {case.split for case in drawn} == set(workload.splits)


def test_a_choice_of_data_gets_all_draws():
    assert [case.data for case in cases("macro", 4, 0, ["cora"])] == ["cora"] * 4
    assert cases("cell-large", 4, 0, ["cora"]) == []


def test_the_first_epoch_never_counts_and_a_doubtful_median_favours_the_peer():
    assert not is_enough([30.0], fewest=1)
    assert is_enough([30.0, 20.0], fewest=1)
    assert not is_enough([30.0, 0.01, 0.01], fewest=1)
    two = Timing(epochs=[3, 2], peak_bytes=0)
    assert (epoch_seconds(two, "ours"), epoch_seconds(two, "plain")) == (3, 2)


def test_dense_flops_are_those_of_a_step_and_a_validation_pass(monkeypatch):
    monkeypatch.setattr("bench.speed.dense._multiply_rate", lambda _: 1.0)
    flops = [
        dense_work(Case("cell", TINY, "sup", f"1,identity,add,relu,cells=1,hidden={width}"), TrainSettings()).flops
        for width in (200, 100)
    ]
    train, val = 180, 60
    stem, head = 2 * 20 * (2 * train + val), 2 * 3 * (3 * train + val)
    assert flops[0] - flops[1] == 100 * (stem + head)


def test_the_tables():
    speed, epochs, memory = (table.shown for table in tables(RESULTS))
    assert speed.iloc[0].tolist()[1:] == [
        "2 (1 skipped)",
        *("20.0× (misses 25×)", "30.0×", "10.0×"),
        *("14.1× (meets 10×)", "67.3×", "2.0×"),
        "60% (1 of 3)",
    ]
    assert epochs["vs plain"].tolist() == ["10.0×", "40.0×", ""]
    assert memory.iloc[0].tolist()[2:] == ["1.00 GB", "over 16.0 GB", "5.00 GB", "0.20"]


def test_the_report_comes_from_the_file(tmp_path, capsys):
    journal = Journal(tmp_path / "timings.jsonl", Result)
    for each in RESULTS:
        journal.append(each)
    report.report(journal.path, tmp_path / "speed.png")
    assert "| 20.0× (misses 25×) |" in capsys.readouterr().out
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="timed on a test machine"):
        Race(journal.path)


def test_a_race_skips_what_the_peer_cannot_hold_and_resumes(tmp_path, monkeypatch):
    small = Case("macro", TINY, "sup", "first_order,gcn,sum,avg,1,8,identity")
    crowded = "synthetic:nodes=2000,degree=200,features=8,classes=3"
    wide = Case("cell", crowded, "semi", "1,gat_8,add,relu,cells=1,hidden=512")
    with Race(tmp_path / "timings.jsonl", peer_memory=5 * 10**9) as race:
        assert race.result(wide).timings.keys() == {"ours"}
        assert race.result(small).is_complete
    assert all(1 <= len(side.epochs) <= timing.MOST_EPOCHS for side in race.results[small].timings.values())
    monkeypatch.setattr(Race, "_time", None)
    with Race(race.path) as again:
        assert again.result(small) == race.results[small]
