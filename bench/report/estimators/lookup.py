"""Finding the estimators experiment's figures among its cells."""

import numpy as np

from bench.cells import Cell, Cells
from bench.experiments.estimators.names import FULL_BATCH, METHODS, NO_DROPOUT, PROBE
from bench.published import paper
from bench.report import wording
from bench.rows import Row

TARGET_MARGIN = 0.005
DRY_PROBE = f"{PROBE}, {NO_DROPOUT}"


def label(method: str) -> str:
    name, comma, remark = method.partition(",")
    spelled = {"exact": "Exact", "exact+pp": "Exact+PP", FULL_BATCH: "Exact, full batch"}
    return spelled.get(name, name.upper()) + comma + remark


def columns(cells: Cells) -> dict[str, Cells]:
    """The cells of each data set and split, by its name."""
    return {
        wording.column_name(cell.first): cells.where(dataset=dataset, split=cell.first.split)
        for dataset in wording.in_order(cells.values("dataset"), paper().datasets)
        for cell in cells.where(dataset=dataset)
    }


def curves(column: Cells, variant: str) -> dict[str, Cell]:
    return {method: cell for method in METHODS if (cell := column.one(method=method, variant=variant)) and cell.rows}


def probed(column: Cells, variant: str = PROBE) -> dict[str, np.ndarray]:
    """Each figure of a column's probes, for each seed."""
    found = [cell for cell in column.where(variant=variant) if cell.rows]
    return {key: np.array([row.figures[key] for row in cell.rows]) for cell in found for key in cell.first.figures}


def target(column: Cells) -> float | None:
    """The validation accuracy to reach: a little below Exact's."""
    exact = column.one(method="exact", variant="")
    return exact.val_acc - TARGET_MARGIN if exact and exact.val_acc else None


def reached(row: Row, accuracy: float) -> tuple[int, float] | None:
    """The first epoch with this validation accuracy, and the seconds until its end."""
    for epoch, (found, seconds) in enumerate(zip(row.series["val_acc"], row.series["seconds"], strict=True), 1):
        if found and seconds is not None and found >= accuracy:
            return epoch, seconds
    return None
