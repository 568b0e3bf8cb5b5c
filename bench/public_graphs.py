"""Four public graphs, from their authors' files to predictions, beside a tuned GCN and MLP on the same split.

Run it as `python -m bench.public_graphs FILES OUT`.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, NamedTuple

import pandas as pd
import typer

from baselines.catalogue import tuning_space
from bench.cases import parse
from bench.command import watch
from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.search.driver import run_search
from graphnas.search.executor import open_executor
from graphnas.search.objective import Objective
from graphnas.search.settings import SearchSettings
from graphnas.spaces.cell import HYPER_PARAMETERS
from graphnas.spaces.space import Option, Space
from graphnas.training.scoring import train_and_test
from graphnas.training.settings import Metric, TrainSettings

TUNING = SearchSettings(strategy="tpe", thrifty=False, window=4, samples=20, top_k=1, repeats=0, child_patience=30)
RIVAL_SEEDS, TEXAS_SPLITS = 5, 10


class Job(NamedTuple):
    graph: str
    data: Path
    layout: dict[str, Any]
    budget: str = "5m"
    metric: Metric = "accuracy"


class MlpGrid(Space):
    """The grid on which the baselines are tuned, from the usual settings."""

    decisions = HYPER_PARAMETERS
    _USUAL = (0.01, 0.5, 5e-4, 64)
    portfolio = (tuple(decision.options.index(usual) for decision, usual in zip(decisions, _USUAL, strict=True)),)

    def describe_options(self, options: Sequence[Option]) -> str:
        settings = (f"{decision.name}={option}" for decision, option in zip(self.decisions, options, strict=True))
        return ",".join(["extended", "patience=50", *settings])


def _jobs(files: Path, out: Path) -> Iterator[Job]:
    yield Job("cora-linqs", files / "cora-linqs", {"nodes": "cora.content", "edges": "cora.cites", "no_header": True})
    texas = {"nodes": "out1_node_feature_label.txt", "edges": "out1_graph_edges.txt"}
    for split in range(TEXAS_SPLITS):
        yield Job("texas", files / "texas", texas | {"split_file": f"texas_split_0.6_0.2_{split}.npz"}, budget="15s")
    yield Job("minesweeper", files / "minesweeper" / "minesweeper.npz", {}, metric="roc-auc")
    twitch = files / "twitch-engb"
    games = pd.Series(json.loads((twitch / "ENGB.json").read_text())).explode()
    flags = pd.get_dummies(games, prefix="game").groupby(level=0).max().rename(index=int)
    pd.read_csv(twitch / "ENGB_target.csv").join(flags, on="new_id").to_parquet(out / "twitch.parquet")
    columns = {"id_column": "new_id", "label_column": "mature"}
    yield Job("twitch", twitch, {"nodes": str((out / "twitch.parquet").resolve()), "edges": "ENGB_edges.csv"} | columns)


def _search(job: Job, folder: Path) -> dict[str, float]:
    flags = [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}") for key, value in job.layout.items()]
    found = watch("search", job.data, *flags, "--out", folder / "run", "--budget", job.budget, "--metric", job.metric)
    watch("predict", folder / "run", job.data, *flags, "--out", folder / "predictions.csv")
    key = "acc" if job.metric == "accuracy" else "score"
    return {"winner": found[f"test_{key}"], "majority": found[f"majority_{key}"]}


def _rivals(job: Job, folder: Path) -> dict[str, float]:
    dataset, training, scores = load_dataset(job.data, Layout(**job.layout)), TrainSettings(metric=job.metric), {}
    split = make_split(dataset, None, 0)
    task, test = dataset.task(split), dataset.labelled(split.test)
    with open_executor(None) as executor:
        for name, space in (("gcn", tuning_space("gcn", "cora")), ("mlp", MlpGrid())):
            best = run_search(space, Objective(task, training, parse), TUNING, folder / name, executor).architecture
            runs = [executor.submit(train_and_test, parse(best), task, test, training, s) for s in range(RIVAL_SEEDS)]
            scores[name] = fmean(run.result().test_score or 0 for run in runs)
    return scores


def main(
    files: Annotated[Path, typer.Argument(help="Holds the folders cora-linqs, texas, minesweeper and twitch-engb.")],
    out: Annotated[Path, typer.Argument(help="For the searches. A rerun continues them.")],
    graph: Annotated[list[str] | None, typer.Option(help="Only this graph. May be repeated.")] = None,
) -> None:
    """Print each graph's test scores in per cent."""
    out.mkdir(parents=True, exist_ok=True)
    lines = []
    for number, job in enumerate(_jobs(files, out)):
        if not graph or job.graph in graph:
            folder = out / f"{number}-{job.graph}"
            lines.append({"graph": job.graph} | _search(job, folder) | _rivals(job, folder))
    print((100 * pd.DataFrame(lines).groupby("graph", sort=False).mean()).round(1))


if __name__ == "__main__":
    typer.run(main)
