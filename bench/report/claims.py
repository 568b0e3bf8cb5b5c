"""Verdicts, computed from intervals."""

from collections.abc import Mapping, Sequence

from bench.cells import Cell
from bench.published import paper
from bench.report import wording
from bench.report.section import Claim, Verdict
from bench.statistics import LEVEL, Interval, difference

FEWEST_SEEDS = 3
FEWEST_CHILDREN = 1000
"""A few hundred updates barely move the controller; the authors' code makes 1,000."""


def verdict(gaps: Sequence[Interval], above: float = 0.0) -> Verdict:
    """Are all the gaps above a value? One gap can refute that, so refuting is corrected for their number."""
    if all(gap.low > above for gap in gaps):
        return Verdict.HOLDS
    strict = 1 - (1 - LEVEL) / len(gaps)
    return Verdict.FAILS if any(gap.mean + gap.reach(strict) < above for gap in gaps) else Verdict.CLOSE


def shortfall(cells: Sequence[Cell | None]) -> str:
    """Why these cells cannot decide a claim, or nothing if they can."""
    present = [cell for cell in cells if cell]
    if len(present) < len(cells) or not present:
        return "only partly run" if present else "not run"
    if any(cell.failed for cell in present):
        return "some seeds failed"
    return f"needs {FEWEST_SEEDS} seeds an entry" if min(len(cell.rows) for cell in present) < FEWEST_SEEDS else ""


def leads(statement: str, pairs: Mapping[str, tuple[Cell | None, Cell | None]]) -> Claim:
    """The claim that in every named pair, the first cell, a searched model, is the more accurate."""
    if reason := shortfall([cell for pair in pairs.values() for cell in pair]):
        return Claim(statement, Verdict.UNTESTED, reason)
    gaps = {name: gap for name, (a, b) in pairs.items() if a and b and (gap := difference(a, b))}
    if len(gaps) < len(pairs):
        return Claim(statement, Verdict.UNTESTED, "the entries have different protocols or splits")
    limit = min(leader.first.protocol.epochs or paper().epochs for leader, _ in pairs.values() if leader)
    if limit < paper().epochs:
        return Claim(statement, Verdict.UNTESTED, f"trained for up to {limit} of the paper's {paper().epochs} epochs")
    closest = min(gaps, key=lambda name: gaps[name].mean)
    children = min(leader.children for leader, _ in pairs.values() if leader)
    found = verdict(list(gaps.values()))
    # A short search that wins has won. One that does not says nothing about a long one.
    if found != Verdict.HOLDS and children < FEWEST_CHILDREN:
        found = Verdict.UNTESTED
    budgets = " against ".join(wording.budget(cell) for cell in pairs[closest] if cell)
    return Claim(statement, found, f"{wording.span(gaps[closest])} over {closest}; {budgets}")
