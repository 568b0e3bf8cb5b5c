import numpy as np
import pytest

from bench.cells import cells
from bench.methods import BASELINES
from bench.published import paper
from bench.report.document import claims
from bench.report.section import Verdict
from bench.rows import Protocol


def verdict(rows, words):
    (found,) = (claim for claim in claims(cells(rows)) if words in claim.statement)
    return found.verdict


def test_no_rows_test_nothing():
    assert {claim.verdict for claim in claims(cells([]))} == {Verdict.UNTESTED}


@pytest.mark.parametrize(
    ("accuracy", "children", "seeds", "expected"),
    [
        (0.9, 2000, 5, Verdict.HOLDS),
        (0.7, 2000, 5, Verdict.FAILS),
        (0.81, 2000, 100, Verdict.CLOSE),
        (0.9, 50, 5, Verdict.HOLDS),
        (0.7, 50, 5, Verdict.UNTESTED),
        (0.9, 2000, 2, Verdict.UNTESTED),
    ],
)
def test_a_columns_verdict(simulated, accuracy, children, seeds, expected):
    rows = [row for name in BASELINES for row in simulated(name, 0.8, seeds)]
    assert verdict(rows + simulated("graphnas", accuracy, seeds, children=children), "on Cora semi") == expected


def test_a_lead_needs_every_baseline_and_seed_in_full_and_no_audit_row(simulated):
    winner = simulated("graphnas", 0.95, children=2000)
    baselines = [row for name in BASELINES for row in simulated(name)]
    failed = simulated("graphnas", seeds=1, children=2000, seed=9, status="diverged", test_acc=None)
    audited = simulated("graphnas", 0.95, children=2000, experiment="audit")
    assert verdict(winner + baselines, "on Cora semi") == Verdict.HOLDS
    hurried = [row.model_copy(update={"protocol": Protocol(epochs=20)}) for row in winner + baselines]
    for rows in (winner + baselines[5:], winner + baselines + failed, audited + baselines, hurried):
        assert verdict(rows, "on Cora semi") == Verdict.UNTESTED


@pytest.mark.parametrize(
    ("rise", "children", "searches", "expected"),
    [
        (0.2, 1000, 3, Verdict.HOLDS),
        (-0.2, 1000, 3, Verdict.FAILS),
        (0.2, 300, 3, Verdict.UNTESTED),
        (0.2, 2000, 1, Verdict.UNTESTED),
    ],
)
def test_the_controller_is_judged_on_several_long_searches(simulated, rise, children, searches, expected):
    rows = []
    for seed in range(searches):
        curve = 0.6 + np.linspace(0, rise, children) + np.random.default_rng(seed).normal(0, 0.05, children)
        own = {"seed": seed, "variant": f"search {seed}", "series": {"val_acc": curve.tolist()}}
        rows += simulated("graphnas", seeds=1, children=children, experiment="search-curves", **own)
    assert verdict(rows, "get better") == expected


@pytest.mark.parametrize(
    ("gap", "epochs", "expected"), [(0, 300, Verdict.HOLDS), (-0.03, 300, Verdict.FAILS), (-0.03, 20, Verdict.UNTESTED)]
)
def test_the_published_winners_are_held_to_the_papers_figures(simulated, gap, epochs, expected):
    rows = []
    for dataset in paper().datasets:
        score = paper().accuracy(dataset, "semi", "graphnas")[0] + gap
        rows += simulated("graphnas", experiment="audit", dataset=dataset, test_acc=score, epochs=epochs)
    assert verdict(rows, "published semi winners") == expected
