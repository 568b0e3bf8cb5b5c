"""Accuracy against search time, and how much the result depends on the search's seed."""

from collections import defaultdict
from statistics import fmean
from typing import Any

import pandas as pd

from bench.cells import Cell, Cells
from bench.methods import BEYOND_PAPER, LABELS
from bench.report import plots, wording
from bench.report.section import Claim, Plot, Section, Table

Searches = dict[tuple[str, str], list[Cell]]
"""The searches of each column and method."""


def section(cells: Cells) -> Section:
    searches: Searches = defaultdict(list)
    for method in wording.in_order(cells.values("method"), LABELS):
        for cell in cells.where(method=method):
            if cell.rows:
                searches[wording.column_name(cell.first), method].append(cell)
    if not searches:
        return Section("Accuracy against search time", "Every winner failed.")
    lines = [
        {
            "Data": column,
            "Method": wording.method_name(method, wording.BEYOND * (method in BEYOND_PAPER)),
            "Budget": wording.budget(found[0]),
            "Core-minutes": f"{fmean(_seconds(cell) for cell in found) / 60:.3g}",
            "Test, by search seed": "\n".join(wording.score(cell) for cell in found),
            "Spread": wording.percent(max(means) - min(means)) if len(means) > 1 else "one search",
        }
        for (column, method), found in sorted(searches.items(), key=lambda item: item[0][0])
        for means in [[cell.scores.mean() for cell in found]]
    ]
    caption = (
        "Each winner's test accuracy on fresh seeds, and the mean time of a search. The spread is the best search's "
        "mean less the worst's."
    )
    text = f"Time is the training of children and finalists, on one core. {wording.beyond(cells.values('method'))}"
    table = Table("search-time", caption, pd.DataFrame(lines))
    return Section("Accuracy against search time", text.strip(), [table], [_plot(searches)])


def claims(cells: Cells) -> list[Claim]:
    """The paper makes none about time."""
    return []


def _seconds(cell: Cell) -> float:
    return cell.first.search_seconds or 0.0


def _curve(cell: Cell) -> pd.Series:
    return 100 * pd.Series(cell.first.series["val_acc"])


def _plot(searches: Searches) -> Plot:
    columns, methods = (list(dict.fromkeys(part)) for part in zip(*searches, strict=True))
    titles = [f"{column}: {what}" for column in columns for what in ("best child so far", "winner")]
    figure, axes = plots.panels(titles, 2, 4.2, 3.0, sharex=True)
    colours, markers = plots.colours(methods), plots.markers(methods)
    for (column, method), found in searches.items():
        during, after = axes[2 * columns.index(column) :][:2]
        label = wording.method_name(method)
        for cell in found:
            seconds, best = pd.Series(cell.first.series["seconds"]), _curve(cell)
            during.step([*seconds, _seconds(cell)], [*best, best.max()], where="post", color=colours[label])
            style: dict[str, Any] = {"fmt": markers[label], "color": colours[label], "label": label, "ms": 5}
            after.errorbar(_seconds(cell), 100 * cell.scores.mean(), 100 * (cell.deviation or 0), **style)
        plots.log_x(during)
        during.set(xlabel="core-seconds", ylabel="validation accuracy (%)")
        after.set(xlabel="core-seconds", ylabel="test accuracy (%)")
    for column, during in zip(columns, axes[::2], strict=True):  # poor first children would flatten the rest
        ends = [_curve(cell).max() for key, found in searches.items() if key[0] == column for cell in found]
        during.set_ylim(min(ends) - 6, max(ends) + 1)
    plots.shared_legend(figure)
    return Plot("search-time", "One line and one point for each search. Bars are standard deviations.", figure)
