"""The authors' winners retrained, and what their code's reporting and softmax add. Nothing here is ranked."""

import numpy as np
import pandas as pd

from bench.cells import Cell, Cells
from bench.published import paper
from bench.report import plots, wording
from bench.report.accuracy import Grid
from bench.report.claims import shortfall, verdict
from bench.report.section import Claim, Plot, Section, Table, Verdict
from bench.statistics import difference, mean_interval

_TRIMMED = 0.05
_TOLERANCE = 0.01
_TEXT = (
    "The winners that the authors published, retrained here. Their code reports the highest test accuracy among the "
    "epochs that set a new lowest validation loss, and then drops the best and worst 5% of runs; both are applied here "
    "to the same runs as the test-blind figure. Their cells also differ from the paper's text, which is followed here."
)


def section(cells: Cells) -> Section:
    grid = Grid.of(cells.where(variant=""))
    winners = [grid.cells[c, line] for c in grid.columns for line in grid.lines if (c, line) in grid.cells]
    tables = [table for table in (_reporting(winners), _softmax(cells)) if len(table.shown)]
    scored = [cell for cell in winners if cell.rows]
    return Section("Audit", _TEXT, tables, [_plot(scored)] if scored else [])


def claims(cells: Cells) -> list[Claim]:
    return [_reproduces(cells.where(method="graphnas", variant=""), split) for split in ("semi", "sup")]


def _reproduces(cells: Cells, split: str) -> Claim:
    statement = f"The published {split} winners come within a point of Table 3 when scored test-blind"
    found = {dataset: cells.one(dataset=dataset, split=split) for dataset in paper().datasets}
    if reason := shortfall(list(found.values())):
        return Claim(statement, Verdict.UNTESTED, reason)
    # The same model on the same test nodes as the paper, so only the seeds differ.
    gaps = {
        dataset: gap
        for dataset, cell in found.items()
        if cell and (published := _paper(cell)) and (gap := mean_interval(cell.scores - published))
    }
    evidence = "; ".join(f"{wording.data_name(dataset)} {wording.span(gap)}" for dataset, gap in gaps.items())
    # A figure that early stopping has cut short could still be reached.
    result, cut = verdict(list(gaps.values()), -_TOLERANCE), any(_is_cut_short(c) for c in found.values() if c)
    if cut and result != Verdict.HOLDS:
        return Claim(statement, Verdict.UNTESTED, f"{evidence}; trained for less than the paper's epochs")
    return Claim(statement, result, evidence)


def _is_cut_short(cell: Cell) -> bool:
    return min(row.epochs for row in cell.rows) < paper().epochs


def _paper(cell: Cell) -> float | None:
    published = paper().accuracy(cell.first.dataset, cell.first.split, cell.first.method)
    return published[0] if published else None


def _steps(cell: Cell) -> dict[str, float | None]:
    released = np.array([row.figures["released_rule"] for row in cell.rows if "released_rule" in row.figures])
    cut = int(_TRIMMED * len(released))
    return {
        "test-blind": cell.mean,
        "their rule": float(released.mean()) if len(released) else None,
        "and trimmed": float(np.sort(released)[cut:-cut].mean()) if cut else None,
        "the paper": _paper(cell),
    }


def _reporting(winners: list[Cell]) -> Table:
    shown, numbers = [], []
    for cell in winners:
        row, steps = cell.first, _steps(cell)
        blind, rule, trimmed, published = steps.values()
        shown.append(
            {
                "Data": wording.column_name(row),
                "Winner of": wording.method_name(row.method),
                "Seeds": wording.seeds(cell),
                "Test-blind": wording.score(cell),
                "Their rule": _step(rule, blind) or "not run",
                "And trimmed": _step(trimmed, rule) or f"needs {1 / _TRIMMED:.0f} seeds",
                "Paper": wording.percent(published) if published else "",
            }
        )
        numbers.append(
            {"dataset": row.dataset, "split": row.split, "method": row.method, "seeds": len(cell.rows)} | steps
        )
    caption = "Test accuracy in per cent, with the points that each step adds."
    return Table("audit", caption, pd.DataFrame(shown), pd.DataFrame(numbers))


def _step(after: float | None, before: float | None) -> str:
    return "" if after is None or before is None else f"{wording.percent(after)} ({wording.points(after - before)})"


def _softmax(cells: Cells) -> Table:
    lines = []
    for target in cells.where(variant="peer target"):
        row = target.first
        source = cells.one(dataset=row.dataset, split=row.split, method=row.method, variant="peer source")
        gap = source and difference(source, target)
        lines.append(
            {
                "Data": wording.column_name(row),
                "Winner of": wording.method_name(row.method),
                "Seeds": wording.seeds(target),
                "Over entering edges": wording.score(target),
                "Over leaving edges": wording.score(source),
                "Gain (95% interval)": wording.span(gap) if gap else "needs 2 seeds",
            }
        )
    caption = (
        "In plain PyG, test-blind: the softmax over edges that enter a node, and over those that leave it, as released."
    )
    return Table("audit-softmax", caption, pd.DataFrame(lines))


def _plot(winners: list[Cell]) -> Plot:
    steps = {f"{wording.column_name(c.first)}, {wording.method_name(c.first.method)}": _steps(c) for c in winners}
    figure, (panel,) = plots.panels([""], 1, 6, 0.7 + 0.24 * len(steps))
    for slot, step in ((1, "the paper"), (2, "their rule"), (3, "and trimmed"), (0, "test-blind")):
        gains = {
            name: (value - (found["test-blind"] or 0), 0.0)
            for name, found in steps.items()
            if (value := found[step]) is not None
        }
        plots.dots(panel, list(steps), gains, step, slot)
    panel.set_xlabel("points above the test-blind mean")
    plots.shared_legend(figure)
    return Plot("audit", "How much of the gap to the paper the reporting explains.", figure)
