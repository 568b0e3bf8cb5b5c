import numpy as np
import pytest
from scipy import stats

from bench.cells import Cell
from bench.rows import Protocol
from bench.statistics import difference, interval, mean_interval


def test_the_interval_of_a_mean_is_students():
    values = [0.81, 0.79, 0.84, 0.8]
    found = mean_interval(values)
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_without_a_test_set_size_a_difference_is_welchs(simulated):
    a, b = (Cell.of(simulated(m, acc, n, test_nodes=0, hits="")) for m, acc, n in (("a", 0.8, 5), ("b", 0.7, 9)))
    found = difference(a, b)
    expected = stats.ttest_ind(a.scores, b.scores, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)


def test_seeds_cannot_buy_more_precision_than_the_test_set_has(simulated):
    cell = Cell.of(simulated(seeds=100))
    assert interval(cell).reach() == pytest.approx(1.96 * (cell.mean * (1 - cell.mean) / 500) ** 0.5, rel=0.02)


@pytest.mark.parametrize("split", ["semi", "rand"])
def test_intervals_cover_the_truth_about_95_times_in_100(simulated, split):
    singles, gaps = [], []
    for draw in range(200):
        a, b = (Cell.of(simulated(m, acc, 6, split=split, draw=draw)) for m, acc in (("a", 0.8), ("b", 0.78)))
        singles.append(interval(a).low < 0.8 < interval(a).high)
        gaps.append(difference(a, b).low < 0.02 < difference(a, b).high)
    assert 0.92 <= np.mean(singles) < 1
    assert 0.92 <= np.mean(gaps) < 1


def test_pairing_by_node_narrows_a_gap(simulated):
    paired, unpaired = (
        difference(Cell.of(simulated("a", **fields)), Cell.of(simulated("b", **fields)))
        for fields in ({}, {"hits": ""})
    )
    assert paired.mean == unpaired.mean
    assert paired.reach() < 0.7 * unpaired.reach()


def test_one_seed_or_another_protocol_gives_no_interval(simulated):
    usual, single = Cell.of(simulated()), Cell.of(simulated(seeds=1))
    assert interval(single) is None
    assert difference(usual, single) is None
    assert difference(usual, Cell.of(simulated(protocol=Protocol(epochs=5)))) is None
