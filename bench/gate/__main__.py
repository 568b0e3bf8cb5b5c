"""`make regress`: run the fixed set, and compare it with the committed reference."""

import math
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from bench.gate import fixed_set
from bench.gate.changes import Verdict
from bench.gate.compare import ACCURACY, Results, compare
from bench.gate.laps import lap_log
from bench.plan import make_plan
from bench.rows import Row
from bench.runner import Runner
from graphnas.cli import options, shell
from graphnas.errors import InputError
from graphnas.search.clock import Clock
from graphnas.search.executor import open_executor
from graphnas.search.journal import Journal
from graphnas.search.progress import open_meter

REFERENCE = Path(__file__).with_name("reference")


def regress(
    accuracy_only: Annotated[bool, Option("--accuracy-only", help="Print the speed, but never fail on it.")] = False,
    renew: Annotated[bool, Option("--renew", help="Make this run the reference.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Each run gets a new folder in here.")] = Path("out", "regress"),
    workers: options.Workers = None,
) -> None:
    """Exit 1 on a regression, and 2 if the reference no longer fits the fixed set."""
    datasets = fixed_set.datasets()
    if renew and fixed_set.REAL not in datasets:
        raise InputError("The reference covers Cora too: set GRAPHNAS_DATA to a folder that holds it or may get it.")
    out.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=out))
    _train(datasets, folder, workers)
    _time(folder)
    if renew:
        store_reference(Results.read(folder), REFERENCE)
        print(f"Renewed {REFERENCE}.")
    else:
        raise Exit(check(Results.read(REFERENCE), Results.read(folder), datasets, accuracy_only))


def check(reference: Results, run: Results, datasets: list[str], accuracy_only: bool) -> int:
    """Print the comparison, and return the exit code."""
    comparison = compare(reference._replace(rows=[row for row in reference.rows if row.dataset in datasets]), run)
    print(comparison.markdown())
    if fixed_set.REAL not in datasets:
        print("Cora's cases were left out, as GRAPHNAS_DATA names no folder.")
    if accuracy_only:
        print("Only the accuracy is enforced.")
    verdicts = {found.verdict for found in comparison.findings if found.measure == ACCURACY or not accuracy_only}
    if Verdict.WORSE in verdicts:
        return 1
    if verdicts & {Verdict.DECLINED, Verdict.NEW}:
        raise InputError("The reference does not cover every case. Renew it with `make reference`.")
    return 0


def store_reference(run: Results, folder: Path) -> None:
    if failed := [row for row in run.rows if not row.ok]:
        raise InputError(f"{failed[0].method} failed ({failed[0].status}), so the reference stays as it was.")
    if len(run.laps) < len(fixed_set.TIMED):
        raise InputError("A timing failed, so the reference stays as it was.")
    shutil.rmtree(folder, ignore_errors=True)
    rows = Journal(folder / "runs" / "gate.jsonl", Row)
    for row in sorted(run.rows, key=lambda row: (row.cell, row.seed)):
        rows.append(row.model_copy(update={"hits": ""}))
    for laps in run.laps:
        lap_log(folder).append(laps)


def _train(datasets: list[str], folder: Path, workers: int | None) -> None:
    plan = make_plan([case for data in datasets for case in fixed_set.scored_cases(data)], folder)
    with open_executor(workers) as executor, open_meter(Clock(time.time(), None), True) as meter:
        Runner(plan, executor, "cpu", meter).run(math.inf)


def _time(folder: Path) -> None:
    """A timing that fails writes no laps, which the comparison then reports."""
    flags = ["--quiet", "--disable-warnings", "--benchmark-columns=median,iqr,rounds", f"--laps={folder}"]
    subprocess.run([sys.executable, "-m", "pytest", Path(__file__).parent, *flags], stdout=sys.stderr, check=False)


if __name__ == "__main__":
    app = shell.new_app("The regression gate.")
    app.command()(regress)
    shell.run(app)
