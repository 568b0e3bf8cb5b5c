"""Wall time of the commands as users call them. Run it as `python -m bench.speed.interfaces ROWS`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path
from typing import Annotated

import typer

from bench.folder import read_rows
from graphnas.cli import shell

GAT = "first_order,gat,sum,concat,8,8,elu,first_order,gat,sum,avg,1,8,identity"
LARGE = "2,gat_4,1,gcn,add,relu,hidden=256"
SEARCH = "graphnas search cora --space macro --strategy reinforce --samples 100 --repeats 1 --seeds 2 --epochs 60"
REPORT_ROWS = 50_000


def _seconds(command: str, *more: object, repeats: int = 1, **environment: str) -> float:
    """The median over `repeats` runs."""
    name, *words = command.split()
    line, times = [str(Path(sys.executable).with_name(name)), *words, *map(str, more)], []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(line, env=os.environ | environment, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _multiply_rows(source: Path, target: Path) -> None:
    rows = read_rows(source)
    copies = (row.model_copy(update={"seed": row.seed + 10_000 * copy}) for copy in count() for row in rows)
    (target / "runs").mkdir(parents=True)
    lines = (row.model_dump_json() + "\n" for row in islice(copies, REPORT_ROWS))
    (target / "runs" / "rows.jsonl").write_text("".join(lines))


def main(
    rows: Annotated[Path, typer.Argument(help="A results folder, whose rows are repeated for the report.")],
) -> None:
    """Print each command's seconds."""
    train, large = f"graphnas train cora --arch {GAT}", f"graphnas train pubmed --split sup --epochs 20 --arch {LARGE}"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        _multiply_rows(rows, scratch / "report")
        timings = {
            "graphnas --help": _seconds("graphnas --help", repeats=5),
            "graphnas-bench --help": _seconds("graphnas-bench --help", repeats=5),
            "train GAT on Cora": _seconds(train, repeats=3),
            "the same, compiling first": _seconds(train, NUMBA_CACHE_DIR=str(scratch / "kernels")),
            "inspect Physics": _seconds("graphnas inspect physics"),
            "one epoch of H-GCN on Pubmed": _seconds(
                "graphnas-bench run pubmed --method hgcn --seeds 1 --epochs 1 --out", scratch / "hgcn"
            ),
            f"report on {REPORT_ROWS:,} rows": _seconds("graphnas-bench report", scratch / "report"),
        }
        for cores in (1, 2):
            timings[f"large training, {cores} cores"] = _seconds(large, "--workers", cores)
            timings[f"search, {cores} workers"] = _seconds(SEARCH, "--workers", cores, "--out", scratch / str(cores))
    shell.print_summary(timings, as_json=False)


if __name__ == "__main__":
    typer.run(main)
