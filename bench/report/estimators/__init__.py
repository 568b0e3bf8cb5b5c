"""VR-GCN's estimators: how they train, what their gradients and variances are, and how they do at test time."""

from bench.cells import Cells
from bench.report.estimators import figures, tables
from bench.report.estimators.verdicts import claims
from bench.report.section import Section

__all__ = ["claims", "section"]

_TEXT = (
    "A two-layer GCN of width 32, trained with each estimator of Chen, Zhu and Song (2018) at a fan-out of 2 and in "
    "batches of 1,000. PP is preprocessing. Exact takes the same batches with all neighbours; with the few labels of a "
    "semi split, that is one full batch. Elsewhere, full batches are shown too, with more epochs."
)


def section(cells: Cells) -> Section:
    found = [table for make in tables.TABLES if len((table := make(cells)).shown)]
    return Section("Sampling estimators", _TEXT, found, figures.draw(cells))
