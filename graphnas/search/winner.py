"""Score a search's winner on fresh seeds. This is the only part of a search that sees test labels."""

import hashlib
import itertools
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch

from graphnas.data.graph import Labelled
from graphnas.errors import InputError
from graphnas.search import yardsticks
from graphnas.search.clock import GRACE
from graphnas.search.context import Search
from graphnas.search.finals import gather
from graphnas.search.objective import Objective
from graphnas.search.records import ScoredRun, SearchResult
from graphnas.training.loop import fit
from graphnas.training.outcome import Outcome
from graphnas.training.scoring import logits, with_test_scores

Keep = Callable[[Search, SearchResult, ScoredRun, Callable[[], bytes]], None]
"""Is given the winner's run with the best validation score, and a function that gives its weights as safetensors."""


class Training(NamedTuple):
    architecture: str
    cut_at: int | None
    seed: int


class Tested(Outcome):
    class_counts: list[tuple[int, int, int]] = []  # noqa: RUF012
    weights: bytes = b""


def score_winner(search: Search, result: SearchResult, test: Labelled, keep: Keep | None = None) -> SearchResult:
    """Seeds count up from the search's own, as in `graphnas train`. All use the split that was searched."""
    test_set = hashlib.sha256(test.nodes.tobytes() + test.labels.tobytes()).hexdigest()[:16]
    logged = (run for run in search.logs.tests.read() if run.test_set == test_set)
    runs = {Training(run.architecture, run.cut_at, run.seed): run for run in logged}
    weights: dict[int, bytes] = {}
    winners = [Training(result.architecture, result.cut_at, search.settings.seed + i) for i in range(result.seeds)]
    no_graph = Training(*yardsticks.no_graph_model(search, result), search.settings.seed)

    def start(key: Training) -> Future[Any]:
        objective = search.objective.shortened(key.cut_at)
        return search.submit(objective.price(key.architecture), _train_and_test, objective, key, test)

    def record(key: Training, fields: dict[str, Any]) -> None:
        if key in winners:
            weights[key.seed] = fields.get("weights", b"")
        runs[key] = ScoredRun(**key._asdict(), test_set=test_set, **fields)
        search.logs.tests.append(runs[key])

    futures = {start(key): key for key in dict.fromkeys([winners[0], no_graph, *winners]) if key not in runs}
    majority = yardsticks.majority_scores(search.objective, test)
    gather(search, "testing", futures, record, keep=lambda: 0.0 if winners[0] in runs else -GRACE)
    counted = [runs[key] for key in itertools.takewhile(runs.__contains__, winners)]
    if not counted:
        raise InputError(f"the budget ended before {result.architecture} was tested; continue with a larger one")
    succeeded = [run for run in counted if run.status == "ok"]
    accuracies = [run.test_acc or 0.0 for run in succeeded]
    result = result.model_copy(
        update={
            **_means("test", counted),
            **_means("no_graph", counted if no_graph in winners else [runs[no_graph]] if no_graph in runs else []),
            **majority,
            "metric": search.objective.settings.metric,
            "test_acc_deviation": stdev(accuracies) if len(accuracies) > 1 else None,
            "seeds": len(counted),
            "failed_seeds": len(counted) - len(succeeded),
        }
    )
    if keep:
        if not succeeded:
            raise InputError(f"{result.architecture} won but failed on every fresh seed ({counted[0].status})")
        best = max(succeeded, key=lambda run: run.val_score or 0.0)
        again = winners[0]._replace(seed=best.seed)  # weights from an earlier sitting are gone
        keep(search, result, best, lambda: weights.get(best.seed) or start(again).result().weights)
    return result


def _means(prefix: str, runs: Iterable[ScoredRun]) -> dict[str, float]:
    scores = [(run.test_acc, run.test_score) for run in runs if run.status == "ok"]
    return dict(zip((f"{prefix}_acc", f"{prefix}_score"), map(fmean, zip(*scores, strict=True)), strict=False))


def _train_and_test(objective: Objective, key: Training, test: Labelled) -> Outcome:
    task, settings = objective.task, objective.settings
    fitted = fit(objective.parse(key.architecture), task, settings, key.seed)
    if fitted.network is None:
        return fitted.outcome
    out = logits(fitted.network, task.graph, test.nodes, settings)
    predicted = out.argmax(1).cpu().numpy()
    tallies = test.labels, predicted, predicted[predicted == test.labels]
    return Tested(
        **with_test_scores(fitted.outcome, out, test, settings.metric).model_dump(exclude_none=True),
        class_counts=np.transpose([np.bincount(labels, minlength=task.num_classes) for labels in tallies]).tolist(),
        weights=safetensors.torch.save(fitted.network.cpu().state_dict()),
    )
