"""Intervals that allow for two kinds of luck: the seeds, and which few hundred nodes happen to be the test set.

On a fixed split more seeds shrink only the first. Where each seed draws its own split, their spread holds both.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from bench.cells import Cell
from bench.rows import Row, unpack_hits

LEVEL = 0.95


class Interval(NamedTuple):
    """An estimate with a standard error, and Student's degrees of freedom for it."""

    mean: float
    error: float
    freedom: float

    def reach(self, level: float = LEVEL) -> float:
        return self.error * float(stdtrit(self.freedom, (1 + level) / 2))

    @property
    def low(self) -> float:
        return self.mean - self.reach()

    @property
    def high(self) -> float:
        return self.mean + self.reach()


def mean_interval(values: Sequence[float] | np.ndarray) -> Interval | None:
    """For independent values alone. Here and below, fewer than two seeds give no interval."""
    return _combined(float(np.mean(values)), [_spread(values)]) if len(values) > 1 else None


def interval(cell: Cell) -> Interval | None:
    """For the accuracy that the method would have on the graph's other nodes."""
    if len(cell.rows) < 2:
        return None
    if _is_fixed(cell):
        return _combined(cell.scores.mean(), [_spread(cell.scores), (_binomial(cell.rows), np.inf)])
    return _redrawn(cell.scores, _binomial(cell.rows))


def difference(a: Cell, b: Cell) -> Interval | None:
    """For `a` less `b`, paired node by node or split by split. There is none between different protocols."""
    if min(len(a.rows), len(b.rows)) < 2 or a.first.protocol != b.first.protocol:
        return None
    if _is_fixed(a) and _is_fixed(b):
        terms = [_spread(a.scores), _spread(b.scores), (_node_variance(a.rows, b.rows), np.inf)]
        return _combined(a.scores.mean() - b.scores.mean(), terms)
    partners = {row.test_set: index for index, row in enumerate(b.rows)}
    pairs = [(index, partners[row.test_set]) for index, row in enumerate(a.rows) if row.test_set in partners]
    if len(pairs) < 2:
        return None
    gaps = np.array([a.scores[i] - b.scores[j] for i, j in pairs])
    return _redrawn(gaps, float(np.mean([_node_variance([a.rows[i]], [b.rows[j]]) for i, j in pairs])))


def _is_fixed(cell: Cell) -> bool:
    return len({row.test_set for row in cell.rows}) == 1


def _spread(values: Sequence[float] | np.ndarray) -> tuple[float, float]:
    """The variance of a mean, and its degrees of freedom."""
    return float(np.var(values, ddof=1)) / len(values), len(values) - 1


def _binomial(rows: Sequence[Row]) -> float:
    accuracy = float(np.mean([row.test_acc or 0 for row in rows]))
    return accuracy * (1 - accuracy) / rows[0].test_nodes if rows[0].test_nodes else 0.0


def _node_variance(a: Sequence[Row], b: Sequence[Row]) -> float:
    """What the choice of test nodes adds to a gap. Nodes that both methods get right, or both wrong, add nothing."""
    if a[0].test_set != b[0].test_set or not all(row.hits for row in (*a, *b)):
        return _binomial(a) + _binomial(b)
    gaps = np.mean([unpack_hits(row) for row in a], 0) - np.mean([unpack_hits(row) for row in b], 0)
    return float(gaps.var()) / len(gaps)


def _redrawn(values: np.ndarray, node_variance: float) -> Interval:
    # A few splits can agree by chance, more closely than test sets of this size allow.
    variance, freedom = _spread(values)
    return Interval(float(values.mean()), max(variance, node_variance / len(values)) ** 0.5, freedom)


def _combined(mean: float, terms: list[tuple[float, float]]) -> Interval:
    """Add independent variances, with Welch and Satterthwaite's degrees of freedom."""
    total = sum(variance for variance, _ in terms)
    doubt = sum(variance**2 / freedom for variance, freedom in terms)
    return Interval(float(mean), total**0.5, min(total**2 / doubt, 1e9) if doubt else 1e9)
