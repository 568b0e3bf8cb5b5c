"""The estimators' means and variances, found by enumerating every draw of the real samplers."""

import itertools

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from scipy.stats import multinomial

from graphnas.data.graph import Graph
from graphnas.ops import Placement
from graphnas.sampling.block import GCN, NEIGHBOUR_GCN, NEIGHBOUR_MEAN, SUM
from graphnas.sampling.samplers import SAMPLERS


def graph_of(edges):
    sources, targets, weights = zip(*edges, strict=True)
    size = max(sources + targets) + 1
    upper = sp.csr_array((np.float32(weights), (np.int32(sources), np.int32(targets))), (size, size))
    return Graph(np.zeros((size, 1), np.float32), upper + upper.T)


STAR = graph_of([(0, 1, 2), (0, 2, 3), (0, 3, 4)])  # node 0's mean has the coefficients 0.1, 0.2, 0.3, 0.4
KITE = graph_of([(0, 1, 1), (0, 2, 0.5), (0, 3, 2), (1, 2, 3), (3, 4, 1)])
MEAN = SUM.averaged()
MEANS, OLD_MEANS, DEVIATIONS = (torch.tensor(row)[:, None] for row in ([1.0, 2, 3, 4], [0.0, 1, 4, 2], [1.0, 1, 2, 1]))
SIGNS = torch.tensor(list(itertools.product([-1.0, 1.0], repeat=8))).T  # a column for each outcome of two noises
NOISE, OLD_NOISE = DEVIATIONS * SIGNS[:4], DEVIATIONS * SIGNS[4:]


class Scripted:
    """Stands in for a generator, and notes how likely its outcome is."""

    def __init__(self, outcome, chance=1.0):
        self.outcome, self.chance = np.array(outcome), chance

    def random(self, size):
        assert size == len(self.outcome)
        return self.outcome

    def multinomial(self, draws, chances):
        self.chance, self.chances = multinomial.pmf(self.outcome, draws, chances), chances
        return self.outcome


def every_draw(estimator, graph, targets, fanout):
    sizes = np.diff(graph.adjacency.indptr)[targets] + 1
    if estimator == "is":
        candidates = len({*targets, *graph.adjacency[targets].indices})
        picks = itertools.combinations_with_replacement(range(candidates), fanout * len(targets))
        return [Scripted(np.bincount(pick, minlength=candidates)) for pick in picks]
    # The sampler cuts each uniform number into at most as many equal parts as the neighbourhood has members.
    parts = [count for size in sizes for count in range(max(size - fanout, 0) + 1, size + 1)]
    outcomes = list(itertools.product(*((np.arange(count) + 0.5) / count for count in parts)))
    return [Scripted(outcome, 1 / len(outcomes)) for outcome in outcomes]


def estimates(estimator, graph, targets, fanout, norm, x, means, history):
    """Each draw's chance and estimate."""
    for draw in every_draw(estimator, graph, targets, fanout):
        sampler = SAMPLERS[estimator](graph, 1, fanout, Placement(), draw)
        sampler.histories[0].append(history.expand_as(x).clone())
        field = sampler.field(np.array(targets))
        sampler.prepare(field, lambda field: field.blocks[0].propagate(means.expand_as(x)[field.nodes], norm))
        yield draw.chance, field.blocks[0].propagate(x[field.nodes], norm)


def star_moments(estimator, fanout, history=OLD_MEANS):
    found = list(estimates(estimator, STAR, [0], fanout, MEAN, MEANS + NOISE, MEANS, history))
    mean, square = (sum(chance * (out.double() ** power).mean().item() for chance, out in found) for power in (1, 2))
    return mean, square - mean**2


@pytest.mark.parametrize(
    ("estimator", "history", "variances"),
    [
        ("exact", OLD_MEANS, (0.57, 0.57, 0.57)),
        ("ns", OLD_MEANS, (7.44, 2.86, 0.57)),
        ("cv", OLD_MEANS + OLD_NOISE, (6.47, 2.536667, 0.57)),
        ("cv", OLD_MEANS, (4.76, 1.966667, 0.57)),
        ("cvd", OLD_MEANS, (3.05, 1.396667, 0.57)),
    ],
    ids=["exact", "ns", "cv with noisy history", "cv with fixed history", "cvd"],
)
def test_the_variance_table(estimator, history, variances):
    for fanout, variance in zip((1, 2, 4), variances, strict=True):
        assert star_moments(estimator, fanout, history) == pytest.approx((3, variance), abs=1e-5)


@pytest.mark.parametrize("draws", [1, 2, 3])
def test_importance_sampling_has_its_closed_form_variance(draws):
    looped = STAR.adjacency.toarray() + np.eye(4)
    importance = (looped**2 / np.outer(looped.sum(0), looped.sum(0))).sum(0)
    squares = (np.arange(1, 5) / 10) ** 2 * (MEANS**2 + DEVIATIONS**2).numpy().ravel()
    expected = 0.57 + ((squares * importance.sum() / importance).sum() - 9 - 0.57) / draws
    assert star_moments("is", draws) == pytest.approx((3, expected), abs=1e-4)


@pytest.mark.parametrize("norm", [SUM, MEAN, GCN, NEIGHBOUR_MEAN, NEIGHBOUR_GCN])
@pytest.mark.parametrize("estimator", SAMPLERS)
def test_value_and_gradient_are_unbiased(estimator, norm):
    generator, targets = torch.Generator().manual_seed(0), [3, 0]
    x, history, direction = (torch.randn(rows, 3, generator=generator) for rows in (5, 5, 2))
    looped = torch.tensor(KITE.adjacency.toarray()) + norm.loops * torch.eye(5)
    degrees = looped.sum(1)
    matrix = (looped / degrees[:, None] ** norm.target / degrees**norm.source)[targets]

    x.requires_grad_()
    mean = sum(chance * out for chance, out in estimates(estimator, KITE, targets, 2, norm, x, x, history))
    torch.testing.assert_close(mean, matrix @ x)
    torch.testing.assert_close(torch.autograd.grad(mean, x, direction)[0], matrix.T @ direction)
