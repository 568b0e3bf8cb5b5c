"""Seconds to Exact's validation accuracy on a large graph. Run it as `python -m bench.speed.to_accuracy`.

Every side trains a two-layer GCN of width 128 with the dropout that VR-GCN uses on Reddit, on the same cores, one
after the other. Times include preprocessing and validation, but not loading the graph or the kernels.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, NamedTuple

import scipy.sparse as sp
import torch
import torch.nn.functional as F
import typer
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from bench import provenance
from graphnas.cli import options, shell
from graphnas.data.graph import Task
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.spaces.descriptions import parse
from graphnas.training.loop import fit
from graphnas.training.process import release_memory, tune_process
from graphnas.training.settings import TrainSettings

WIDTH, MARGIN = 128, 0.003
RECIPE = parse(
    f"first_order,gcn,sum,concat,1,{WIDTH},relu,first_order,gcn,sum,avg,1,8,identity,dropout=0.2,weight_decay=0"
)
MINI_BATCH_LR, FULL_BATCH_LR = 0.01, 0.03
"""The paper's rate, and the one among 0.01, 0.03, 0.1 and 0.3 at which full batches get there soonest."""
NS_PATIENCE = 3
"""NS+PP may never get there, so it is stopped at this multiple of CVD+PP's time."""
LEAST_SPEED_UPS = {"pyg": 7, "exact": 2}

Report = Callable[[float], bool]
"""Takes an epoch's validation accuracy, and says whether to stop."""


class Point(NamedTuple):
    seconds: float
    val_acc: float


def _train_ours(task: Task, report: Report, lr: float, **settings: Any) -> None:
    recipe, endless = RECIPE.model_copy(update={"lr": lr}), TrainSettings(epochs=10**6, **settings)
    outcome = fit(recipe, task, endless, 0, observer=lambda epoch, _: report(epoch.val_acc)).outcome
    if outcome.status != "ok":
        raise RuntimeError(f"{settings}: {outcome.status}")


def _train_pyg(task: Task, report: Report) -> None:
    """Full batches, with a CSR adjacency that is normalised once."""
    graph, edges = task.graph, task.graph.adjacency
    x = torch.from_numpy(graph.features.toarray() if isinstance(graph.features, sp.csr_array) else graph.features)
    parts = torch.from_numpy(edges.indptr).long(), torch.from_numpy(edges.indices).long(), torch.from_numpy(edges.data)
    adjacency, _ = gcn_norm(torch.sparse_csr_tensor(*parts, edges.shape, check_invariants=False))
    torch.manual_seed(0)
    first, last = GCNConv(x.shape[1], WIDTH, normalize=False), GCNConv(WIDTH, task.num_classes, normalize=False)
    optimizer = torch.optim.Adam([*first.parameters(), *last.parameters()], FULL_BATCH_LR)

    def forward(training: bool) -> torch.Tensor:
        hidden = first(F.dropout(x, RECIPE.dropout, training), adjacency).relu()
        return last(F.dropout(hidden, RECIPE.dropout, training), adjacency)

    while True:
        optimizer.zero_grad()
        F.cross_entropy(forward(True)[task.train.nodes], torch.from_numpy(task.train.labels)).backward()
        optimizer.step()
        with torch.no_grad():
            if report(float((forward(False)[task.val.nodes].argmax(1).numpy() == task.val.labels).mean())):
                return


SIDES: dict[str, Callable[[Task, Report], None]] = {
    "exact": partial(_train_ours, lr=FULL_BATCH_LR, estimator="exact"),
    "cvd+pp": partial(_train_ours, lr=MINI_BATCH_LR, estimator="cvd", preprocess=True),
    "ns+pp": partial(_train_ours, lr=MINI_BATCH_LR, estimator="ns", preprocess=True),
    "pyg": _train_pyg,
}


def _curve(side: str, task: Task, epochs: int, target: float = math.inf, seconds: float = math.inf) -> list[Point]:
    release_memory()
    points, start = [], time.perf_counter()

    def report(val_acc: float) -> bool:
        points.append(Point(time.perf_counter() - start, val_acc))
        return len(points) >= epochs or val_acc >= target or points[-1].seconds > seconds

    SIDES[side](task, report)
    return points


def _arrival(points: list[Point], target: float) -> dict[str, Any]:
    """Where a side reached the target, or else where it was stopped."""
    epoch = next((i for i, point in enumerate(points, 1) if point.val_acc >= target), len(points))
    best = max(point.val_acc for point in points[:epoch])
    return {"reached": best >= target, "epochs": epoch, "seconds": points[epoch - 1].seconds, "val_acc": best}


def race(task: Task, epochs: int, give_up: float) -> dict[str, Any]:
    """A side that is stopped short of the target gives a lower bound for CVD+PP's speed-up over it."""
    curves = {"exact": _curve("exact", task, epochs)}
    target = max(point.val_acc for point in curves["exact"]) - MARGIN
    curves["cvd+pp"] = _curve("cvd+pp", task, epochs, target)
    ours = curves["cvd+pp"][-1].seconds
    curves["ns+pp"] = _curve("ns+pp", task, epochs, target, NS_PATIENCE * ours)
    curves["pyg"] = _curve("pyg", task, 10 * epochs, target, give_up * ours)
    sides = {side: _arrival(points, target) for side, points in curves.items()}
    speed_ups = {side: found["seconds"] / ours for side, found in sides.items() if side != "cvd+pp"}
    is_met = sides["cvd+pp"]["reached"] and all(speed_ups[side] >= least for side, least in LEAST_SPEED_UPS.items())
    return {"target": target, **sides, "speed_up": speed_ups, "met": is_met}


def main(
    data: Annotated[str, typer.Option(help="The graph.")] = "synthetic-reddit",
    epochs: Annotated[int, typer.Option(min=1, help="Exact's epochs, whose best accuracy sets the target.")] = 22,
    give_up: Annotated[float, typer.Option(min=1, help="Stop PyG at this multiple of CVD+PP's time.")] = 10,
    workers: Annotated[int | None, typer.Option(min=1, help="Cores for each side.  [default: all]")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Exits 1 unless CVD+PP is 7 times sooner than PyG and twice as soon as exact training."""
    tune_process(workers)
    small, dataset = load_dataset("synthetic:nodes=300"), load_dataset(data)
    for side in SIDES:
        _curve(side, small.task(make_split(small, None, 0)), 1)
    setup = {"data": dataset.name, "generated": dataset.generated, "cores": torch.get_num_threads()}
    result = race(dataset.task(make_split(dataset, None, 0)), epochs, give_up)
    shell.print_summary(setup | provenance.machine("cpu") | result, as_json)
    raise typer.Exit(not result["met"])


if __name__ == "__main__":
    typer.run(main)
