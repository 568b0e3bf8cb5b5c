"""The report as a command shows it."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from bench.cells import cells
from bench.report import accuracy
from bench.report.document import claims, write_report
from bench.rows import Row


def report(rows: list[Row], folder: Path, shown: Collection[tuple] | None = None) -> dict[str, Any]:
    """Write the report, and sum it up: the claims, and the cells that are `shown` (by default all)."""
    found = cells(rows)
    results = [
        cell.first.model_dump(include={"experiment", "dataset", "split", "train_size", "method", "variant"})
        | accuracy.numbers(cell)
        for cell in found
        if shown is None or cell.first.cell in shown
    ]
    return {
        "report": str(write_report(found, folder)),
        "rows": len(rows),
        "failed": sum(len(cell.failed) for cell in found),
        "conflicts": found.conflicts,
        "set_aside": len(found.set_aside),
        "results": results,
        "claims": [vars(claim) for claim in claims(found)],
    }
