"""The estimators experiment's tables."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from bench.cells import Cells
from bench.experiments.estimators.names import METHODS, ORDERS
from bench.report import wording
from bench.report.estimators.lookup import (
    DRY_PROBE,
    PROBE,
    TARGET_MARGIN,
    columns,
    curves,
    label,
    probed,
    reached,
    target,
)
from bench.report.section import Table


def _scores(cells: Cells, names: dict[str, str], heading: str) -> pd.DataFrame:
    by_column = {name: column.where(variant="") for name, column in columns(cells).items()}
    lines = [
        {heading: shown} | {name: _score(column, method) for name, column in by_column.items()}
        for method, shown in names.items()
        if cells.one(method=method, variant="")
    ]
    return pd.DataFrame(lines)


def _score(column: Cells, method: str) -> str:
    cell = column.one(method=method)
    return f"{wording.score(cell)}\n{wording.seeds(cell)}" if cell else ""


def _accuracy(cells: Cells) -> Table:
    shown = _scores(cells, {method: label(method) for method in METHODS}, "Estimator")
    return Table("estimators", "Test accuracy in per cent, with dropout and exact inference.", shown)


def _orders(cells: Cells) -> Table:
    has_orders = Cells(tuple(c for c in cells if cells.one(dataset=c.first.dataset, method=ORDERS[0])))
    shown = _scores(has_orders, {"exact": "M0"} | {order: label(order) for order in ORDERS}, "Model")
    caption = "Test accuracy with dropout before the averaging (M0, exact) and after it (M1, with a fan-out of 20)."
    return Table("estimators-dropout-order", caption, shown)


def _to_target(cells: Cells) -> Table:
    lines = []
    for name, column in columns(cells).items():
        accuracy = target(column)
        for method, cell in curves(column, "").items() if accuracy else ():
            arrivals = [found for row in cell.rows if (found := reached(row, accuracy or 0))]
            lines.append(
                {
                    "Data": name,
                    "Target": wording.percent(accuracy or 0),
                    "Estimator": label(method),
                    "Seeds there": f"{len(arrivals)} of {len(cell.rows) + len(cell.failed)}",
                    "Epochs": _median(epoch for epoch, _ in arrivals),
                    "Seconds": _median(seconds for _, seconds in arrivals),
                    "Peak MB": _median(row.figures["peak_bytes"] / 1e6 for row in cell.rows),
                }
            )
    caption = (
        f"Medians over the seeds that came within {100 * TARGET_MARGIN:g} points of Exact's validation accuracy. "
        "Seconds include preprocessing and validation. Memory is what a whole training adds to the graph's."
    )
    return Table("estimators-target", caption, pd.DataFrame(lines))


def _median(values: Iterable[float]) -> str:
    listed = list(values)
    return _number(float(np.median(listed))) if listed else ""


def _number(value: float) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def _named(figures: dict[str, np.ndarray], kind: str) -> dict[str, np.ndarray]:
    return {key.removeprefix(f"{kind} "): values for key, values in figures.items() if key.startswith(kind)}


def _gradients(cells: Cells) -> Table:
    lines = [
        {
            "Data": name,
            "Dropout": "no" if variant == DRY_PROBE else "yes",
            "Estimator": label(method),
            "Bias": f"{bias.mean():.3f}",
            "Deviation": f"{probed(column, variant)[f'deviation {method}'].mean():.3f}",
        }
        for name, column in columns(cells).items()
        for variant in (DRY_PROBE, PROBE)
        for method, bias in _named(probed(column, variant), "bias").items()
    ]
    caption = (
        "The first layer's gradient on one batch, with frozen weights and histories, over the mean size of the exact "
        "gradient. With dropout, Exact+PP's bias is the noise of finitely many draws."
    )
    return Table("estimators-gradients", caption, pd.DataFrame(lines))


def _variances(cells: Cells) -> Table:
    lines = []
    for name, column in columns(cells).items():
        predicted, measured = (_named(probed(column), kind) for kind in ("predicted", "measured"))
        for method, values in predicted.items():
            found = _number((measured[method] / predicted["exact"]).mean()) if method in measured else ""
            expected = _number((values / predicted["exact"]).mean())
            lines.append({"Data": name, "Estimator": label(method), "Predicted": expected, "Measured": found})
    caption = (
        "The variance of the second layer's aggregation in a model trained with CVD+PP, in units of Exact's predicted "
        "variance S. A noisy history gives (2R − 1) S from dropout, where R is the degree over the fan-out; the paper "
        "prints (3 + R) S."
    )
    return Table("estimators-variance", caption, pd.DataFrame(lines))


def _test_time(cells: Cells) -> Table:
    lines = [
        {"Data": name, "Exact": wording.percent(cell.mean or 0)}
        | {label(method): wording.percent(values.mean()) for method, values in _named(probed(column), "test").items()}
        for name, column in columns(cells).items()
        if (cell := column.one(method="cvd+pp", variant=PROBE)) and cell.rows
    ]
    caption = "Test accuracy of one model, trained with CVD+PP, when an estimator stands in for exact inference."
    return Table("estimators-test-time", caption, pd.DataFrame(lines))


TABLES = (_accuracy, _to_target, _orders, _gradients, _variances, _test_time)
