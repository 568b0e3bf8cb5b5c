import json
import math

import numpy as np
import pytest
from helpers import run

from bench.folder import row_log
from bench.gate import fixed_set
from bench.gate.__main__ import REFERENCE, check, store_reference
from bench.gate.changes import Verdict
from bench.gate.compare import ACCURACY, RATIO, TIME, Results, compare
from bench.gate.laps import Laps
from bench.plan import make_plan
from bench.rows import SOURCE, Protocol
from graphnas.errors import InputError


@pytest.fixture
def rows(simulated):
    """A run whose scores and times owe nothing to any other run's, as after a change of the random numbers."""
    rng = np.random.default_rng(0)

    def make(method="gcn", accuracy=0.8, slowdown=1.0, seeds=12, spread=0.005, **fields):
        def luck():
            return {"test_acc": rng.normal(accuracy, spread), "seconds": slowdown * rng.lognormal(0, 0.08)}

        return [row.model_copy(update=luck()) for row in simulated(method, seeds=seeds, nodes=8, **fields)]

    return make


def edited(rows, **fields):
    return [row.model_copy(update=fields) for row in rows]


def laps(ours, peer, machine="one"):
    jitter = np.random.default_rng(len(machine)).lognormal(0, 0.05, (12, 2))
    names = {"name": "gcn", "dataset": "synthetic", "split": "sup", "architecture": "gcn", "code": ""}
    return [Laps(**names, seconds=(jitter * (ours, peer)).tolist(), machine=machine)]


def verdicts(old, new, old_laps=(), new_laps=()):
    return {found.measure: found.verdict for found in compare(Results(old, old_laps), Results(new, new_laps)).findings}


@pytest.mark.parametrize(
    ("change", "accuracy", "time"),
    [
        ({}, Verdict.SAME, Verdict.SAME),
        ({"accuracy": 0.78}, Verdict.WORSE, Verdict.SAME),
        ({"accuracy": 0.82, "slowdown": 0.5}, Verdict.BETTER, Verdict.BETTER),
        ({"slowdown": 1.5}, Verdict.SAME, Verdict.WORSE),
        ({"accuracy": 0.795, "slowdown": 1.1, "seeds": 200}, Verdict.SAME, Verdict.SAME),
        ({"machine": "another", "slowdown": 3}, Verdict.SAME, Verdict.DECLINED),
    ],
)
def test_only_a_large_change_counts(rows, change, accuracy, time):
    assert verdicts(rows(), rows(**change)) == {ACCURACY: accuracy, TIME: time}


def test_a_large_change_within_the_noise_is_counted_but_passes(rows):
    old = [row.model_copy(update={"test_acc": 0.7 + 0.2 * (row.seed % 2)}) for row in rows()]
    comparison = compare(Results(old), Results(edited(old[:2], test_acc=0.7) + old[2:]))
    assert comparison.markdown().startswith("**No regression; 1 large, but not significant.**")


@pytest.mark.parametrize("collapsed", [1, 6])
def test_collapsed_seeds_do_not_hide_in_their_own_spread(rows, collapsed):
    old = rows()
    assert verdicts(old, edited(old[:collapsed], test_acc=0.14) + old[collapsed:])[ACCURACY] == Verdict.WORSE


def test_a_runs_own_seed_is_no_regression_either_way(rows):
    whole = rows(spread=0.03)
    for row in whole:
        assert Verdict.WORSE not in (verdicts(whole, [row])[ACCURACY], verdicts([row], whole)[ACCURACY])
    assert "on 1 of 12 seeds" in compare(Results(whole), Results(whole[:1])).markdown()


def test_an_edited_method_is_compared_and_a_second_setup_is_named(rows):
    assert verdicts(rows(options={SOURCE: "a"}), rows(accuracy=0.7, options={SOURCE: "b"}))[ACCURACY] == Verdict.WORSE
    old = rows()
    assert "second setup" in compare(Results(old), Results(old + rows(seeds=5, architecture="other"))).markdown()


def test_a_failure_counts_under_any_protocol(rows):
    failing = edited(rows("gat", protocol=Protocol(epochs=5)), status="diverged", test_acc=None)
    assert compare(Results(rows() + rows("gat")), Results(rows() + failing)).having(Verdict.WORSE)


def test_seeds_are_paired_where_they_can_be_and_need_not_be(rows):
    noisy = rows(spread=0.05, seeds=4)
    lowered = [row.model_copy(update={"test_acc": row.test_acc - 0.02}) for row in noisy]
    assert verdicts(noisy, lowered)[ACCURACY] == Verdict.WORSE
    assert verdicts(rows(), rows(accuracy=0.78, seeds=24)[12:])[ACCURACY] == Verdict.WORSE


def test_one_seed_judges_accuracy_by_size_and_time_not_at_all(rows):
    assert verdicts(rows(seeds=1), rows(seeds=1, accuracy=0.7, slowdown=2)) == {
        ACCURACY: Verdict.WORSE,
        TIME: Verdict.UNSURE,
    }


def test_noise_in_many_cases_seldom_raises_an_alarm(rows):
    def noisy():
        return Results([row for method in "abcdefgh" for row in rows(method, spread=0.03, seeds=5)])

    runs = [noisy() for _ in range(60)]
    alarms = [bool(compare(old, new).having(Verdict.WORSE)) for old, new in zip(runs[::2], runs[1::2], strict=True)]
    assert sum(alarms) <= 1


@pytest.mark.parametrize(("ours", "peer", "verdict"), [(3, 30, Verdict.SAME), (0.75, 5, Verdict.WORSE)])
def test_another_machine_is_judged_by_its_ratio_to_the_peer(rows, ours, peer, verdict):
    new = rows(slowdown=ours, machine="another")
    assert verdicts(rows(), new, laps(1, 10), laps(ours, peer, "another")) == {ACCURACY: Verdict.SAME, RATIO: verdict}


def test_what_vanished_or_now_fails_is_a_regression(rows):
    gcn, gat = rows(), rows("gat")
    failing = edited(gat[:1], status="diverged", test_acc=None) + gat[1:]
    for new, shown in [(gcn, "vanished"), (gcn + failing, "now fails on 1 seed: diverged")]:
        (found,) = compare(Results(gcn + gat), Results(new)).having(Verdict.WORSE)
        assert "GAT" in found.case
        assert shown in (found.new, found.change)
    assert not compare(Results(failing), Results(gcn + failing)).having(Verdict.WORSE)
    assert verdicts(gcn, gcn, laps(1, 10))[RATIO] == Verdict.WORSE


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ({"protocol": Protocol(epochs=5)}, "epochs was None, is 5"),
        ({"options": {"fanout": 3}}, "fanout"),
        ({"children": 50}, "search children"),
        ({"method": "gat"}, "no case in common"),
    ],
)
def test_comparing_nothing_never_passes(rows, other, named):
    with pytest.raises(InputError, match=named):
        compare(Results(rows()), Results(rows(**other)))


def test_the_command_prints_a_table_and_exits_by_the_verdict(rows, tmp_path):
    for name, accuracy in [("old", 0.8), ("new", 0.78)]:
        for row in rows("a|b<script>", accuracy):
            row_log(tmp_path / name, "run").append(row)
    worse, better, empty = (
        run("graphnas-bench", "compare", *words.split(), cwd=tmp_path)
        for words in ("old new", "new old --json", "old nowhere")
    )
    assert [worse.returncode, better.returncode, empty.returncode] == [1, 0, 2]
    assert worse.stdout.startswith("**1 regression.**\n\n| Case | Measure |")
    assert r"a\|b\<script>" in worse.stdout
    assert json.loads(better.stdout)["regressions"] == 0
    assert "nowhere holds no result rows" in empty.stderr


def test_the_gate_enforces_what_it_is_asked_to_and_refuses_a_stale_reference(rows):
    reference = Results(rows() + rows("gat") + rows(dataset="absent"), laps(1, 10))
    slow, wrong = Results(rows() + rows("gat"), laps(1.5, 10)), Results(rows() + rows("gat", 0.78), laps(1, 10))
    codes = [check(reference, new, ["cora"], accuracy_only) for new in (slow, wrong) for accuracy_only in (False, True)]
    assert codes == [1, 0, 1, 1]
    with pytest.raises(InputError, match="make reference"):
        check(reference, Results(rows() + rows("gat", protocol=Protocol(epochs=5)), laps(1, 10)), ["cora"], True)


def test_a_failed_run_does_not_replace_the_reference(rows, tmp_path):
    good = Results(rows(), laps(1, 10) * len(fixed_set.TIMED))
    store_reference(good, tmp_path)
    for bad in (good._replace(rows=edited(good.rows, status="diverged")), good._replace(laps=[])):
        with pytest.raises(InputError, match="stays as it was"):
            store_reference(bad, tmp_path)
    assert Results.read(tmp_path) == Results(edited(good.rows, hits=""), good.laps)


def test_the_committed_reference_fits_the_fixed_set_and_would_show_a_drop_of_two_points():
    reference = Results.read(REFERENCE)
    assert not make_plan(fixed_set.scored_cases(fixed_set.GENERATED), REFERENCE).trainings
    assert {laps.name: laps.architecture for laps in reference.laps} == fixed_set.TIMED
    unpaired = [
        row.model_copy(update={"seed": row.seed + 99, "test_acc": row.test_acc - 0.02}) for row in reference.rows
    ]
    caught = compare(reference, reference._replace(rows=unpaired)).having(Verdict.WORSE)
    assert len(caught) >= math.ceil(len({row.cell for row in reference.rows}) / 2)
