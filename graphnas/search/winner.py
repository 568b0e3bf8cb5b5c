"""Score a search's winner on fresh seeds. This is the only part of a search that sees test labels."""

import hashlib
import itertools
from concurrent.futures import Future
from statistics import fmean, stdev
from typing import Any

from graphnas.data.graph import Labelled
from graphnas.errors import InputError
from graphnas.search.clock import GRACE
from graphnas.search.context import Search
from graphnas.search.finals import gather
from graphnas.search.records import ScoredRun, SearchResult
from graphnas.training.outcome import Outcome
from graphnas.training.scoring import train_and_test


def score_winner(search: Search, result: SearchResult, test: Labelled) -> SearchResult:
    """Seeds count up from the search's own, as in `graphnas train`. All use the split that was searched."""
    identity: dict[str, Any] = {
        "architecture": result.architecture,
        "cut_at": result.cut_at,
        "test_set": hashlib.sha256(test.nodes.tobytes() + test.labels.tobytes()).hexdigest()[:16],
    }
    runs = {run.seed: run for run in search.logs.tests.read() if run.model_dump(include=set(identity)) == identity}
    seeds = range(search.settings.seed, search.settings.seed + result.seeds)
    objective = search.objective.shortened(result.cut_at)
    recipe, price = objective.parse(result.architecture), objective.price(result.architecture)

    def start(seed: int) -> Future[Outcome]:
        return search.submit(price, train_and_test, recipe, objective.task, test, objective.settings, seed)

    def record(seed: int, fields: dict[str, Any]) -> None:
        runs[seed] = ScoredRun(seed=seed, **identity, **fields)
        search.logs.tests.append(runs[seed])

    futures = {start(seed): seed for seed in seeds if seed not in runs}
    gather(search, "testing", futures, record, keep=lambda: 0.0 if seeds[0] in runs else -GRACE)
    counted = [runs[seed] for seed in itertools.takewhile(runs.__contains__, seeds)]
    if not counted:
        raise InputError(f"the budget ended before {result.architecture} was tested; continue with a larger one")
    accuracies = [run.test_acc for run in counted if run.test_acc is not None]
    scores = [run.test_score for run in counted if run.test_score is not None]
    figures = {
        "test_acc": fmean(accuracies) if accuracies else None,
        "test_score": fmean(scores) if scores else None,
        "test_acc_deviation": stdev(accuracies) if len(accuracies) > 1 else None,
        "seeds": len(counted),
        "failed_seeds": sum(run.status != "ok" for run in counted),
    }
    return result.model_copy(update=figures)
