"""Memory and time on a generated graph of a million nodes. Run it as `python -m bench.speed.large_search`."""

import tempfile
from typing import Annotated, Any

import typer

from bench import provenance
from bench.command import watch
from graphnas.cli import options, shell

GCN = "first_order,gcn,sum,concat,1,64,relu,first_order,gcn,sum,avg,1,8,identity,lr=0.01,dropout=0.2"
MOST_GIGABYTES, MOST_GROWTH = 8, 13


def _graph(nodes: int) -> str:
    return f"synthetic:nodes={nodes},degree=40,features=100"


def growth(nodes: int) -> dict[str, Any]:
    """One training with CVD+PP on one core, at a tenth of the size and at the full size."""
    flags = "--arch", GCN, "--estimator", "cvd", "--preprocess", "--epochs", 3, "--workers", 1
    small, large = (watch("train", _graph(size), *flags) for size in (nodes // 10, nodes))
    keys = "seconds_per_epoch", "gigabytes"
    return {key: {"tenth": small[key], "full": large[key], "growth": large[key] / small[key]} for key in keys}


def search(nodes: int, epochs: int, workers: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        flags = "--samples", 10, "--top-k", 1, "--repeats", 2, "--seeds", 1, "--epochs", epochs, "--workers", workers
        found = watch("search", _graph(nodes), "--out", out, *flags)
    return {key: found[key] for key in ("trials", "failed", "architecture", "val_acc", "seconds", "gigabytes")}


def main(
    nodes: Annotated[int, typer.Option(min=1000, help="The graph has 20 times as many edges.")] = 1_000_000,
    epochs: Annotated[int, typer.Option(min=1, help="Epochs of each of the search's trainings.")] = 1,
    workers: Annotated[int, typer.Option(min=1, help="The search's workers.")] = 2,
    as_json: options.AsJson = False,
) -> None:
    """Exits 1 unless a search of 10 children stays within 8 GB, and a tenfold graph costs at most 13 times as much."""
    grown, searched = growth(nodes), search(nodes, epochs, workers)
    is_met = searched["gigabytes"] <= MOST_GIGABYTES and all(found["growth"] <= MOST_GROWTH for found in grown.values())
    setup = {"data": _graph(nodes), "generated": True} | provenance.machine("cpu")
    shell.print_summary(setup | grown | {"search": searched, "met": is_met}, as_json)
    raise typer.Exit(not is_met)


if __name__ == "__main__":
    typer.run(main)
