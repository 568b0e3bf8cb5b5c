"""Verdicts on VR-GCN's claims. Each is judged on every real graph that has the rows for it."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from bench.cells import Cell, Cells
from bench.experiments.estimators.names import NO_DROPOUT
from bench.experiments.estimators.variance import NOISY_CV, PRINTED_CV
from bench.report import wording
from bench.report.claims import shortfall, verdict
from bench.report.estimators.lookup import DRY_PROBE, PROBE, columns, reached, target
from bench.report.section import Claim, Verdict
from bench.rows import Row
from bench.statistics import Interval, difference, mean_interval

_NS, _WITHIN_A_TENTH = ("ns", "ns+pp"), 1 / 1.1

Measure = Callable[[Row, Cells], float]


class Side(NamedTuple):
    """Where a figure is found. Without a `measure` it is the test accuracy."""

    method: str
    variant: str = ""
    measure: Measure | None = None


def _final_loss(row: Row, _: Cells) -> float:
    losses = np.array(row.series["train_loss"])
    return float(losses[-max(1, len(losses) // 10) :].mean())


def _seconds_to_target(row: Row, column: Cells) -> float:
    """A run that never gets there counts as taking twice its time."""
    found = reached(row, target(column) or 1)
    return found[1] if found else 2 * (row.series["seconds"][-1] or 0)


def _loss(method: str) -> Side:
    return Side(method, NO_DROPOUT, _final_loss)


def _probe(key: str, method: str = "cvd+pp", variant: str = PROBE) -> Side:
    return Side(method, variant, lambda row, _: row.figures[key])


def _both_ways(a: Side, b: Side) -> list[tuple[Side, Side]]:
    return [(a, b), (b, a)]


def claims(cells: Cells) -> list[Claim]:
    real = cells.where(generated=False)
    return [*_training(real), *_gradients(real), *_variances(real), *_test_time(real)]


def _training(cells: Cells) -> list[Claim]:
    exact, cvd = Side("exact"), Side("cvd+pp")
    level = [(_loss("exact"), _loss("cv+pp"))]
    higher = [(_loss(method), _loss("exact")) for method in (*_NS, "is+pp")]
    sooner = [(Side("exact", "", _seconds_to_target), Side("cvd+pp", "", _seconds_to_target))]
    return [
        _ratio("Without dropout, CV+PP ends within 10% of Exact's loss", cells, level, _WITHIN_A_TENTH),
        _ratio("Without dropout, NS, NS+PP and IS+PP end at a higher loss than Exact", cells, higher),
        _gap("With dropout, CVD+PP comes within a point of Exact's test accuracy", cells, [(cvd, exact)], -0.01),
        _gap("With dropout, CVD+PP is more accurate than NS", cells, [(cvd, Side("ns"))]),
        _gap("Dropout after the averaging (M1+PP) costs less than a point", cells, [(Side("m1+pp"), exact)], -0.01),
        _ratio("With many labels, CVD+PP reaches the target sooner than Exact", cells.where(split="sup"), sooner),
    ]


def _gradients(cells: Cells) -> list[Claim]:
    def worse_than(ours: str, variant: str, *kinds: str) -> list[tuple[Side, Side]]:
        pairs = product(kinds, _NS)
        return [(_probe(f"{k} {m}", "cv+pp", variant), _probe(f"{k} {ours}", ours, variant)) for k, m in pairs]

    dry = worse_than("cv+pp", DRY_PROBE, "bias")
    cv, cvd = (worse_than(ours, PROBE, "bias", "deviation") for ours in ("cv+pp", "cvd+pp"))
    return [
        _ratio("Without dropout, the gradients of NS and NS+PP have more bias than CV+PP's", cells, dry),
        _ratio("With dropout, the gradients of NS and NS+PP have more bias and deviation than CV+PP's", cells, cv),
        _ratio("With dropout, the gradients of NS and NS+PP have more bias and deviation than CVD+PP's", cells, cvd),
    ]


def _variances(cells: Cells) -> list[Claim]:
    def agree(predicted: str, measured: str) -> list[tuple[Side, Side]]:
        return _both_ways(_probe(f"predicted {predicted}"), _probe(f"measured {measured}"))

    others, cv = [pair for m in ("exact", "ns", "cvd") for pair in agree(m, m)], agree(PRINTED_CV, NOISY_CV)
    return [
        _ratio(
            "The variances of Exact, NS and CVD are within 10% of VR-GCN's formulas", cells, others, _WITHIN_A_TENTH
        ),
        _ratio("The variance of CV is within 10% of VR-GCN's formula", cells, cv, _WITHIN_A_TENTH),
    ]


def _test_time(cells: Cells) -> list[Claim]:
    exact = Side("cvd+pp", PROBE, lambda row, _: row.test_acc or 0)
    return [
        _gap("At test time, CV is within 0.1 points of Exact", cells, _both_ways(_probe("test cv"), exact), -0.001),
        _gap("At test time, NS and NS+PP are worse than Exact", cells, [(exact, _probe(f"test {m}")) for m in _NS]),
    ]


def _gap(statement: str, cells: Cells, pairs: Sequence[tuple[Side, Side]], above: float = 0.0) -> Claim:
    """The claim that in each pair, the first accuracy less the second is above a value."""
    return _judge(statement, cells, pairs, above, lambda x: x, wording.span)


def _ratio(statement: str, cells: Cells, pairs: Sequence[tuple[Side, Side]], above: float = 1.0) -> Claim:
    """The claim that in each pair, the first figure over the second is above a value."""

    def show(found: Interval) -> str:
        return "a ratio of {:.2f} ({:.2f} to {:.2f})".format(*np.exp([found.mean, found.low, found.high]))

    return _judge(statement, cells, pairs, np.log(above), lambda x: np.log(max(x, 1e-12)), show)


def _judge(
    statement: str,
    cells: Cells,
    pairs: Sequence[tuple[Side, Side]],
    above: float,
    scale: Callable[[float], float],
    show: Callable[[Interval], str],
) -> Claim:
    gaps, reason = [], "not run"
    for name, column in columns(cells).items():
        found = [[column.one(method=side.method, variant=side.variant) for side in pair] for pair in pairs]
        if lacking := shortfall([cell for pair in found for cell in pair]):
            if lacking == "some seeds failed":
                return Claim(statement, Verdict.UNTESTED, f"{lacking} on {name}")
            reason = lacking
            continue
        for pair, (a, b) in zip(pairs, found, strict=True):
            if a and b and (gap := _interval(pair, a, b, column, scale)):
                gaps.append((name, gap))
    if not gaps:
        return Claim(statement, Verdict.UNTESTED, reason)
    outcome, graphs = verdict([gap for _, gap in gaps], above), len({name for name, _ in gaps})
    # The gap that decides the verdict, which need not have the lowest mean.
    name, worst = min(gaps, key=lambda named: named[1].high if outcome is Verdict.FAILS else named[1].low)
    return Claim(statement, outcome, f"at worst {show(worst)}, on {name}; {wording.count(graphs, 'graph')}")


def _interval(
    pair: tuple[Side, Side], a: Cell, b: Cell, column: Cells, scale: Callable[[float], float]
) -> Interval | None:
    first, second = (side.measure for side in pair)
    if not (first and second):
        return difference(a, b)
    partners = {row.seed: row for row in b.rows}
    return mean_interval(
        [
            scale(first(row, column)) - scale(second(partners[row.seed], column))
            for row in a.rows
            if row.seed in partners
        ]
    )
