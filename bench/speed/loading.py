"""Time and memory of reading a large graph from CSV. Run it as `python -m bench.speed.loading`."""

import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import typer
from pyarrow import csv

from bench import provenance
from bench.command import watch
from graphnas.cli import options, shell

NUMBERS, EDGES_PER_NODE = 16, 10
MOST_SECONDS, MOST_GIGABYTES, MOST_GROWTH = 30, 4, 13


def write_graph(folder: Path, nodes: int) -> None:
    """Ids are text and in no order, which is the slow case."""
    rng = np.random.default_rng(0)
    ids = pa.array([f"user-{number}" for number in rng.permutation(nodes)])
    columns = {
        "id": ids,
        "label": rng.choice(["spam", "ham", "unsure", ""], nodes),
        "city": rng.choice([f"city {number}" for number in range(20)], nodes),
        **{f"x{number}": rng.normal(size=nodes).round(4) for number in range(NUMBERS)},
    }
    ends = {end: ids.take(rng.integers(nodes, size=EDGES_PER_NODE * nodes)) for end in ("source", "target")}
    for name, table in (("nodes", columns), ("edges", ends)):
        csv.write_csv(pa.table(table), folder / f"{name}.csv")


def _inspect(nodes: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        write_graph(Path(folder), nodes)
        found = watch("inspect", folder)
    return {key: found[key] for key in ("nodes", "edges", "features", "seconds", "gigabytes")}


def main(
    nodes: Annotated[int, typer.Option(min=1000, help="The graph has 10 times as many edges.")] = 1_000_000,
    as_json: options.AsJson = False,
) -> None:
    """Exits 1 unless `graphnas inspect` stays within 30 s and 4 GB, and takes at most 13 times a tenth's time."""
    tenth, full = _inspect(nodes // 10), _inspect(nodes)
    is_met = (
        full["seconds"] <= min(MOST_SECONDS, MOST_GROWTH * tenth["seconds"]) and full["gigabytes"] <= MOST_GIGABYTES
    )
    shell.print_summary(provenance.machine("cpu") | {"tenth": tenth, "full": full, "met": is_met}, as_json)
    raise typer.Exit(not is_met)


if __name__ == "__main__":
    typer.run(main)
