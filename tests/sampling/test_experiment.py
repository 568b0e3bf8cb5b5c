"""The estimators experiment's closed forms and verdicts."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from helpers import random_graph

from bench.cells import cells
from bench.experiments.estimators.variance import (
    NOISY_CV,
    PRINTED_CV,
    Layer,
    measured_variances,
    predicted_variances,
)
from bench.report.estimators import claims
from bench.report.section import Verdict
from bench.rows import Row
from graphnas.data.graph import Graph
from graphnas.sampling.block import SUM


@pytest.mark.parametrize(
    ("fanout", "expected"),
    [(1, [0.57, 7.44, 6.47, 4.76, 3.05]), (2, [0.57, 2.86, 2.536667, 1.966667, 1.396667]), (4, [0.57] * 5)],
)
def test_the_closed_forms_give_the_variance_table(fanout, expected):
    spokes = np.zeros((4, 4), np.float32)
    spokes[0, 1:] = 2, 3, 4
    means, history, noise = np.array([[1.0, 2, 3, 4], [0, 1, 4, 2], [1, 1, 4, 1]])[..., None]
    found = predicted_variances(
        Layer(Graph(means, sp.csr_array(spokes + spokes.T)), np.array([0]), fanout, means, history, SUM.averaged()),
        noise,
    )
    assert [found[name] for name in ("exact", "ns", NOISY_CV, "cv", "cvd")] == pytest.approx(expected, abs=1e-5)
    assert (found[PRINTED_CV] == pytest.approx(found[NOISY_CV])) == (fanout == 1)  # they agree only at R = 4


def test_measured_variances_match_the_closed_forms():
    torch.manual_seed(0)
    graph, rng = random_graph(nodes=200, edges=500), np.random.default_rng(0)
    layer = Layer(graph, np.arange(150), 2, graph.features, 0.8 * graph.features)
    predicted, measured = predicted_variances(layer, graph.features**2), measured_variances(layer, 0.5, 100, rng)
    assert measured == pytest.approx({name: predicted[name] for name in measured}, rel=0.05)


def loss_rows(dataset, cv_loss, spread, seeds):
    common = {"experiment": "estimators", "dataset": dataset, "split": "semi", "variant": "no dropout", "status": "ok"}
    common |= {"val_acc": 0.8, "test_acc": 0.8, "seconds": 1, "epochs": 2}
    return [
        Row(method=method, seed=seed, series={"train_loss": [2.0, loss]}, **common)
        for seed in range(seeds)
        for method, loss in (("exact", 1.0), ("cv+pp", cv_loss + seed * spread))
    ]


@pytest.mark.parametrize(
    ("cv_loss", "seeds", "expected"), [(1.0, 5, Verdict.HOLDS), (1.5, 5, Verdict.FAILS), (1.0, 2, Verdict.UNTESTED)]
)
def test_a_verdict_follows_the_rows(cv_loss, seeds, expected):
    first, *others = claims(cells(loss_rows("cora", cv_loss, 0.01, seeds)))
    assert first.verdict == expected
    assert {claim.verdict for claim in others} == {Verdict.UNTESTED}


def test_the_evidence_names_the_graph_that_leaves_the_doubt():
    steady_but_higher, scattered = loss_rows("cora", 1.05, 0.001, 5), loss_rows("pubmed", 0.6, 0.2, 5)
    first = claims(cells(steady_but_higher + scattered))[0]
    assert first.verdict == Verdict.CLOSE
    assert "on Pubmed" in first.evidence
