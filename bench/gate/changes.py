"""When a change is a regression: it must be both large and significant."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from bench.statistics import Interval, mean_interval

MARGIN = 0.01
"""A large change of accuracy, as a share."""
FACTOR = 1.25
"""A large change of time."""
FALSE_ALARMS = 0.01
"""The chance that noise makes any of the figures of one kind significantly worse."""


class Verdict(StrEnum):
    WORSE = "REGRESSION"
    BETTER = "better"
    UNSURE = "large, but not significant"
    SAME = "ok"
    NEW = "new"
    DECLINED = "not compared"


@dataclass(frozen=True)
class Finding:
    """One line of the comparison."""

    case: str
    measure: str
    verdict: Verdict
    old: str = ""
    new: str = ""
    change: str = ""


class Change(NamedTuple):
    """The new mean less the old, with the intervals that the samples allow: none if there are too few."""

    mean: float
    intervals: list[Interval]

    @classmethod
    def between(cls, old: Mapping[int, float], new: Mapping[int, float]) -> Change:
        """Values are keyed by seed. Pairing them helps only while a seed draws the same numbers, so try both."""
        before, after = (np.array([*values.values()]) for values in (old, new))
        mean, intervals = float(after.mean() - before.mean()), []
        if (a := mean_interval(before)) and (b := mean_interval(after)):
            intervals.append(Interval(mean, math.hypot(a.error, b.error), 2 * min(a.freedom, b.freedom)))
        if paired := mean_interval([new[seed] - old[seed] for seed in old.keys() & new.keys()]):
            intervals.append(paired)
        return cls(mean, intervals)

    def also_by_spread_of(self, old: Mapping[int, float], count: int) -> Change:
        """Add the test that `count` new values are draws like the old. A collapse cannot hide in its own spread."""
        if (before := mean_interval([*old.values()])) is None:
            return self
        gap = Interval(self.mean, before.error * math.sqrt(1 + len(old) / count), before.freedom)
        return self._replace(intervals=[*self.intervals, gap])

    def is_significant(self, figures: int) -> bool:
        """By a one-sided t test, corrected for the number of figures and of intervals tried."""
        level = 1 - 2 * FALSE_ALARMS / figures / max(1, len(self.intervals))
        return any(gap.mean * np.sign(self.mean) > gap.reach(level) for gap in self.intervals)


def judge(loss: float, large: float, is_significant: bool) -> Verdict:
    if abs(loss) <= large:
        return Verdict.SAME
    if not is_significant:
        return Verdict.UNSURE
    return Verdict.WORSE if loss > 0 else Verdict.BETTER
