"""What GraphNAS+ gains in each column, over the best baseline and over its own starting points."""

import pandas as pd

from bench.cells import Cell
from bench.methods import BASELINES, LABELS
from bench.report import wording
from bench.report.accuracy import Grid
from bench.report.section import Table
from bench.statistics import difference

_CAPTION = (
    f"The lead of {LABELS['graphnas+']} in points, with 95% intervals. The best baseline is the one with the highest "
    "test accuracy in its column, a choice that favours the baselines. Where each seed draws a split, the lead is "
    "taken on the splits that both entries have."
)


def tables(name: str, grid: Grid, variant: str = "", remark: str = "") -> list[Table]:
    """One table, or none if no column has a GraphNAS+ entry of this variant."""
    lines = []
    scored = {key: cell for key, cell in grid.cells.items() if cell.rows}
    has_portfolio = ("portfolio", variant) in grid.lines
    for column, title in grid.columns.items():
        if not (plus := scored.get((column, ("graphnas+", variant)))):
            continue
        baselines = [cell for method in BASELINES if (cell := scored.get((column, (method, ""))))]
        best = max(baselines, key=lambda cell: cell.scores.mean(), default=None)
        rival = f"{LABELS[best.first.method]}, of {len(baselines)}\n{wording.entry(best)}" if best else "not run"
        line = {
            "Data": title,
            LABELS["graphnas+"]: wording.entry(plus),
            "Best baseline": rival,
            "Lead over it": _lead(plus, best),
        }
        if has_portfolio:
            line["Lead over the portfolio"] = _lead(plus, scored.get((column, ("portfolio", variant))))
        lines.append(line)
    return [Table(f"{name}-gains", f"{_CAPTION} {remark}".strip(), pd.DataFrame(lines))] if lines else []


def _lead(ours: Cell, theirs: Cell | None) -> str:
    if theirs is None:
        return "not run"
    return wording.span(gap) if (gap := difference(ours, theirs)) else "not comparable"
