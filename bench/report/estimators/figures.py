"""The estimators experiment's plots. Each line or bar is a mean over seeds."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns

from bench.cells import Cell, Cells
from bench.experiments.estimators.names import FULL_BATCH, NO_DROPOUT
from bench.report import plots
from bench.report.estimators.lookup import DRY_PROBE, PROBE, columns, curves, label, probed
from bench.report.section import Plot

_SLOTS = {"ns": 3, "ns+pp": 1, "is+pp": 4, "cv+pp": 2, "cvd+pp": 0, FULL_BATCH: 7}
_DASHES = {"exact": "--", FULL_BATCH: ":"}
_SHOWN_POINTS = 8
"""How far below the best accuracy the axis reaches, unless that would hide a curve."""


def draw(cells: Cells) -> list[Plot]:
    return [
        plot for plot in (_losses(cells), *(_accuracies(cells, x) for x in ("epoch", "seconds")), _bars(cells)) if plot
    ]


def _colour(method: str) -> Any:
    return sns.color_palette("colorblind")[_SLOTS[method]] if method in _SLOTS else "black"


def _mean(cell: Cell, series: str) -> pd.Series:
    """By epoch, for as long as every seed went on."""
    mean = pd.DataFrame([row.series[series] for row in cell.rows], dtype=float).mean(skipna=False).dropna()
    return mean.set_axis(mean.index + 1)


def _lines(cells: Cells, variant: str, x: str, y: str, scale: float) -> tuple[Any, list[Any]]:
    found = {name: lines for name, column in columns(cells).items() if (lines := curves(column, variant))}
    if not found:
        return None, []
    figure, axes = plots.panels(list(found), 3, 3.6, 2.9)
    for panel, lines in zip(axes, found.values(), strict=True):
        for method, cell in lines.items():
            if method == FULL_BATCH and x == "epoch":  # its epochs are of one step
                continue
            values = scale * _mean(cell, y)
            style = {"color": _colour(method), "ls": _DASHES.get(method, "-"), "zorder": 3 if method in _DASHES else 2}
            panel.plot(values.index if x == "epoch" else _mean(cell, x), values, label=label(method), lw=1.2, **style)
        panel.set_xlabel(x)
        panel.locator_params("x", integer=x == "epoch")
    plots.shared_legend(figure)
    return figure, axes


def _losses(cells: Cells) -> Plot | None:
    figure, axes = _lines(cells, NO_DROPOUT, "epoch", "train_loss", 1)
    for panel in axes:
        panel.set_ylabel("training loss")
        panel.set_ylim(bottom=0)
    return figure and Plot("estimators-loss", "Each estimator's own training loss, without dropout.", figure)


def _accuracies(cells: Cells, x: str) -> Plot | None:
    figure, axes = _lines(cells, "", x, "val_acc", 100)
    for panel in axes:
        peaks = [np.max(line.get_ydata()) for line in panel.lines]
        bottom = min(max(peaks) - _SHOWN_POINTS, min(peaks) - _SHOWN_POINTS / 2)
        panel.set(ylabel="validation accuracy (%)", ylim=(bottom, max(peaks) + 1))
    return figure and Plot(f"estimators-by-{x}", f"Exact validation accuracy by {x}, with dropout.", figure)


def _bars(cells: Cells) -> Plot | None:
    records = [
        {"panel": f"{key.split()[0].capitalize()} {dropout}", "data": name, "method": key.split()[1], "value": value}
        for variant, dropout in ((DRY_PROBE, "without dropout"), (PROBE, "with dropout"))
        for name, column in columns(cells).items()
        for key, values in probed(column, variant).items()
        for value in values
        if key.startswith(("bias", "deviation"))
    ]
    if not records:
        return None
    frame = pd.DataFrame(records)
    palette = {label(method): _colour(method) for method in frame["method"].unique()}
    frame["method"], frame["data"] = frame["method"].map(label), frame["data"].str.wrap(11)
    figure, axes = plots.panels(list(frame["panel"].unique()), 2, 5, 2.6)
    for panel, (_, part) in zip(axes, frame.groupby("panel", sort=False), strict=True):
        sns.barplot(part, x="data", y="value", hue="method", palette=palette, errorbar=None, saturation=1, ax=panel)
        panel.set(xlabel="", ylabel="relative size")
    plots.shared_legend(figure)
    return Plot(
        "estimators-gradients",
        "Bias and standard deviation of the first layer's gradient, over the exact one's size.",
        figure,
    )
