"""What changed between two sets of results."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple, Self

import pandas as pd

from bench.cells import Cell, cells
from bench.folder import read_rows
from bench.gate.changes import FACTOR, MARGIN, Change, Finding, Verdict, judge
from bench.gate.laps import Laps, lap_log
from bench.report import wording
from bench.report.formats import markdown
from bench.report.section import Table
from bench.rows import SOURCE, Row
from graphnas.errors import InputError

ACCURACY, TIME, RATIO = "accuracy (%)", "epoch (ms)", "epoch / PyG's"
_RULE = (
    f"A regression is a significant drop of over {100 * MARGIN:g} point, a significant slowdown of over {FACTOR}×, "
    "or a case that has vanished or now fails."
)


class Results(NamedTuple):
    rows: Sequence[Row]
    laps: Sequence[Laps] = ()

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(read_rows(folder), lap_log(folder).read())


@dataclass(frozen=True)
class Comparison:
    findings: list[Finding]

    def having(self, verdict: Verdict) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == verdict]

    def summary(self) -> dict[str, Any]:
        counts = {"regressions": len(self.having(Verdict.WORSE)), "not_compared": len(self.having(Verdict.DECLINED))}
        return counts | {"findings": [vars(finding) for finding in self.findings]}

    def markdown(self) -> str:
        worse = self.having(Verdict.WORSE)
        headline = wording.count(len(worse), "regression") if worse else "No regression"
        for verdict in (Verdict.UNSURE, Verdict.DECLINED):
            headline += f"; {len(found):,} {verdict}" if (found := self.having(verdict)) else ""
        lines = [vars(finding) for verdict in Verdict for finding in self.having(verdict)]
        frame = pd.DataFrame(lines)[["case", "measure", "old", "new", "change", "verdict"]]
        return f"**{headline}.**\n\n{markdown(Table('', _RULE, frame.rename(columns=str.capitalize)))}"


def compare(old: Results, new: Results) -> Comparison:
    """Laps beside the peer, where the old results have any, replace the rows' own times."""
    sides = cells(old.rows), cells(new.rows)
    before, after = ({_label(cell): cell for cell in side} for side in sides)
    shared = [(before[key], after[key]) for key in before if key in after]
    if not shared:
        raise InputError("Nothing to compare: the two folders have no case in common.")
    if all(_obstacle(*pair) for pair in shared):
        raise InputError(f"Nothing to compare: for {_label(shared[0][0])}, {_obstacle(*shared[0])}.")
    findings = _unmatched(ACCURACY, before, after) + [
        Finding(_label(cell), ACCURACY, Verdict.DECLINED, "", wording.score(cell), "a second setup in the new folder")
        for cell in sides[1].set_aside
    ]
    for a, b in shared:
        findings.append(_accuracy(a, b, len(shared)))
        if a.rows and b.rows and not (old.laps or _obstacle(a, b)):
            findings.append(_time(a, b, len(shared)))
    return Comparison(findings + (list(_ratios(old.laps, new.laps)) if old.laps else []))


def _unmatched(measure: str, old: Collection[str], new: Collection[str]) -> list[Finding]:
    vanished = [Finding(case, measure, Verdict.WORSE, "ran", "vanished") for case in old if case not in new]
    return vanished + [Finding(case, measure, Verdict.NEW, "", "ran") for case in new if case not in old]


def _label(cell: Cell) -> str:
    row = cell.first
    return f"{row.experiment}: {wording.method_name(row.method, row.variant)}, {wording.column_name(row)}"


def _obstacle(old: Cell, new: Cell) -> str:
    """Why the cells cannot be compared, if anything. Another model is no obstacle: that may be the very regression."""
    was, now = _terms(old.first), _terms(new.first)
    changed = [f"{key} was {was.get(key)}, is {now.get(key)}" for key in was | now if was.get(key) != now.get(key)]
    if changed:
        return f"the protocols differ ({'; '.join(changed)})"
    return "" if old.rows else "the old run has no score"


def _terms(row: Row) -> dict[str, Any]:
    budget = row.search.model_dump(exclude={"recorded", "seed", "method", "dataset", "split"}) if row.search else {}
    options = {key: value for key, value in row.options.items() if key != SOURCE}
    return dict(row.protocol) | options | {f"search {key}": value for key, value in budget.items()}


def _accuracy(old: Cell, new: Cell, figures: int) -> Finding:
    def finding(verdict: Verdict, change: str) -> Finding:
        return Finding(_label(old), ACCURACY, verdict, wording.score(old), wording.score(new), change)

    before, after = ({row.seed: row.test_acc or 0 for row in cell.rows} for cell in (old, new))
    if before and (broken := [row for row in new.failed if row.seed in before or not (old.failed and new.rows)]):
        return finding(Verdict.WORSE, f"now fails on {wording.count(len(broken), 'seed')}: {broken[0].status}")
    if obstacle := _obstacle(old, new):
        return finding(Verdict.DECLINED, obstacle)
    if len(before) == 1 and before.keys() <= after.keys():
        after = {seed: after[seed] for seed in before}
    change = Change.between(before, after).also_by_spread_of(before, len(after))
    # One old seed cannot show significance, but the same code repeats its score, so size decides alone.
    is_significant = change.is_significant(figures) or not change.intervals
    fewer = f" on {len(after)} of {len(before)} seeds" if len(after) < len(before) else ""
    return finding(judge(-change.mean, MARGIN, is_significant), wording.points(change.mean) + fewer)


def _time(old: Cell, new: Cell, figures: int) -> Finding:
    if len({row.machine for row in old.rows + new.rows}) > 1:
        return Finding(_label(old), TIME, Verdict.DECLINED, change="other machines, and no PyG peer")
    if old.first.search and old.first.architecture != new.first.architecture:
        return Finding(_label(old), TIME, Verdict.DECLINED, change="another model won the search")
    times = ({r.seed: 1e3 * r.seconds / r.epochs for r in cell.rows if r.seconds and r.epochs} for cell in (old, new))
    return _speed(_label(old), TIME, figures, *times)


def _ratios(old: Sequence[Laps], new: Sequence[Laps]) -> Iterator[Finding]:
    before, after = ({laps.label: laps for laps in side} for side in (old, new))
    yield from _unmatched(RATIO, before, after)
    for label in sorted(before.keys() & after.keys()):
        pair = before[label], after[label]
        if pair[0].architecture != pair[1].architecture:
            yield Finding(label, RATIO, Verdict.DECLINED, change="another model was timed")
        else:
            ratios = ({turn: ours / peer for turn, (ours, peer) in enumerate(laps.seconds)} for laps in pair)
            yield _speed(label, RATIO, len(before), *ratios)


def _speed(case: str, measure: str, figures: int, *sides: Mapping[int, float]) -> Finding:
    if not all(sides):
        return Finding(case, measure, Verdict.DECLINED, change="not timed")
    change = Change.between(*({key: math.log(value) for key, value in side.items()} for side in sides))
    old, new = (f"{geometric_mean(side.values()):.3g}" for side in sides)
    verdict = judge(change.mean, math.log(FACTOR), change.is_significant(figures))
    return Finding(case, measure, verdict, old, new, f"{math.exp(change.mean):.2f}×")
