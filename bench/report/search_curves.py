"""Figure 4: how good the children are as a search goes on. Each row is one search, and holds its curve."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import seaborn as sns

from bench.cells import Cell, Cells
from bench.methods import LABELS
from bench.report import plots, wording
from bench.report.claims import FEWEST_CHILDREN, FEWEST_SEEDS, verdict
from bench.report.section import Claim, Plot, Section, Table, Verdict
from bench.rows import Row
from bench.statistics import difference, mean_interval

_PASSES_AFTER = 500


def section(cells: Cells) -> Section:
    rows = [row for cell in cells for row in cell.rows + cell.failed if row.series.get("val_acc")]
    lines = [
        {
            "Data": wording.column_name(row),
            "Method": wording.method_name(row.method),
            "Search seed": row.seed,
            "Children": len(row.series["val_acc"]),
            "Failed": int(_curve(row).isna().sum()),
            "First quarter": wording.percent(_quarters(row)[0]),
            "Last quarter": wording.percent(_quarters(row)[1]),
            "Best": wording.percent(_curve(row).max()),
            "Winner's test": wording.score(Cell.of([row])),
        }
        for row in rows
    ]
    caption = "Validation accuracy of the children that trained, in per cent, and one test run of each winner."
    tables = [Table("figure4", caption, pd.DataFrame(lines))] if rows else []
    return Section("Figure 4: search curves", "", tables, [_plot(rows)] if rows else [])


def claims(cells: Cells) -> list[Claim]:
    """Judged on Pubmed, as in the paper, unless another column has a longer search."""
    real = cells.where(method="graphnas", generated=False)
    longest = max(real, key=lambda cell: (cell.children, cell.first.dataset == "pubmed"), default=None)
    column = cells.where(dataset=longest.first.dataset, split=longest.first.split) if longest else Cells(())
    ours, simple, random = (
        {row.seed: row for cell in column.where(method=method) for row in cell.rows if row.series.get("val_acc")}
        for method in ("graphnas", "graphnas-s", "graphnas-r")
    )
    return [
        _claim("The controller's children get better as it learns", ours, ours, _rise),
        _claim(f"After {_PASSES_AFTER} children, GraphNAS's are better than GraphNAS-S's", ours, simple, _late_gap),
        _claim("The controller finds a better winner than random search", ours, random, None),
    ]


def _claim(statement: str, a: dict[int, Row], b: dict[int, Row], gap: Callable[[Row, Row], float] | None) -> Claim:
    """Each search seed gives one `gap` between curves; without one, the winners' test scores are compared."""
    pairs = [(a[seed], b[seed]) for seed in a if seed in b and len(_curve(a[seed])) == len(_curve(b[seed]))]
    if not pairs:
        return Claim(statement, Verdict.UNTESTED, "not run")
    first, second = (Cell.of(rows) for rows in zip(*pairs, strict=True))
    gaps = np.array([gap(*pair) for pair in pairs]) if gap else first.scores - second.scores
    children = min(len(_curve(row)) for row in first.rows)
    basis = f"{wording.column_name(first.first)}, {wording.count(len(pairs), 'search seed')} of {children:,} children"
    basis += "" if gap else ", each winner trained once"
    found = mean_interval(gaps) if gap else difference(first, second)
    if found is None or len(pairs) < FEWEST_SEEDS or children < FEWEST_CHILDREN:
        seen = f"{wording.points(gaps.mean())} on " if np.isfinite(gaps).all() else ""
        return Claim(statement, Verdict.UNTESTED, f"{seen}{basis}; needs {FEWEST_SEEDS} of {FEWEST_CHILDREN:,}")
    return Claim(statement, verdict([found]), f"{wording.span(found)} on {basis}")


def _curve(row: Row) -> pd.Series:
    return pd.Series(row.series["val_acc"], dtype=float)


def _quarters(row: Row) -> tuple[float, float]:
    curve = _curve(row)
    size = max(1, len(curve) // 4)
    return curve.head(size).mean(), curve.tail(size).mean()


def _rise(row: Row, _same: Row) -> float:
    first, last = _quarters(row)
    return last - first


def _late_gap(a: Row, b: Row) -> float:
    return _curve(a)[_PASSES_AFTER:].mean() - _curve(b)[_PASSES_AFTER:].mean()


def _plot(rows: list[Row]) -> Plot:
    columns = list(dict.fromkeys(map(wording.column_name, rows)))
    methods = wording.in_order((row.method for row in rows), reversed(LABELS))
    figure, axes = plots.panels(columns, 3, 4.2, 3.4)
    for panel, column in zip(axes, columns, strict=True):
        curves = pd.concat([_smoothed(row) for row in rows if wording.column_name(row) == column], ignore_index=True)
        order = [wording.method_name(method) for method in methods]
        style = {"hue_order": order, "style_order": order, "palette": plots.colours(methods)}
        sns.lineplot(
            curves, x="child", y="mean", hue="method", style="method", units="seed", estimator=None, ax=panel, **style
        )
        panel.set(xlabel="children trained", ylabel="mean validation accuracy (%)")
        panel.locator_params("x", integer=True)
    plots.shared_legend(figure)
    return Plot(
        "figure4", "A running mean over a tenth of the search (at least 5 children); one line a search.", figure
    )


def _smoothed(row: Row) -> pd.DataFrame:
    curve = _curve(row)
    mean = 100 * curve.rolling(max(5, len(curve) // 10), min_periods=1, center=True).mean()
    return pd.DataFrame(
        {"child": curve.index + 1, "mean": mean, "method": wording.method_name(row.method), "seed": row.seed}
    )
