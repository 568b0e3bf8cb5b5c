"""The places of the marks in a plot of accuracy against cost, in per cent of its size, to fit any screen."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from bench.leaderboard.boards import Entry

_MOST_TICKS = 5


class Mark(NamedTuple):
    """`low` and `high` are the ends of the accuracy's interval."""

    entry: int
    x: float
    y: float
    low: float
    high: float


class Chart(NamedTuple):
    """Ticks map a place to its value."""

    marks: list[Mark]
    cost_ticks: dict[float, float]
    accuracy_ticks: dict[float, float]


def chart(entries: Sequence[Entry], cost: str) -> Chart | None:
    """The cost axis is logarithmic, and leaves out the entries without that cost."""
    points = {
        index: (math.log10(paid), mean, *((doubt.low, doubt.high) if (doubt := entry.interval) else (mean, mean)))
        for index, entry in enumerate(entries)
        if (paid := entry.costs[cost]) and (mean := entry.cell.mean) is not None
    }
    if len(points) < 2:
        return None
    logs, _, lows, highs = zip(*points.values(), strict=True)
    room = 0.1 + 0.06 * (max(logs) - min(logs))
    left, right = min(logs) - room, max(logs) + room
    bottom, top = max(0, min(lows) - 0.005), min(1, max(highs) + 0.005)
    levels = MaxNLocator(_MOST_TICKS + 1, steps=[1, 2, 5, 10]).tick_values(bottom, top)

    def across(log: float) -> float:
        return round(100 * (log - left) / (right - left), 2)

    def down(accuracy: float) -> float:
        return round(100 * min(1, max(0, (top - accuracy) / (top - bottom))), 2)

    marks = [Mark(index, across(log), *map(down, accuracies)) for index, (log, *accuracies) in points.items()]
    cost_ticks = {across(math.log10(tick)): tick for tick in _round_numbers(left, right)}
    return Chart(marks, cost_ticks, {down(level): level for level in levels if bottom <= level <= top})


def _round_numbers(left: float, right: float) -> list[float]:
    """A few, whose logarithms lie between the two."""
    for leads in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        numbers = [lead * 10.0**power for power in range(math.floor(left), math.ceil(right)) for lead in leads]
        if len(inside := [number for number in numbers if left <= math.log10(number) <= right]) <= _MOST_TICKS:
            break
    return inside
