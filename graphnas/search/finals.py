"""The end of a search: retrain the best children on several seeds, and let their mean validation score decide."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from graphnas.errors import InputError
from graphnas.search.clock import forecast, makespan
from graphnas.search.context import FINALIST, Search, result_or
from graphnas.search.records import Run, SearchResult, Trial
from graphnas.training.outcome import Outcome

TOP_K, REPEATS, SEEDS = 5, 20, 10
"""The most that a search takes unasked; the first two are the paper's."""
RETRAINING_SHARE, TEST_SHARE = 0.5, 0.15
"""The computed cost of the two last stages, relative to that of all the children."""


@dataclass(frozen=True)
class Finalist:
    trial: Trial
    epochs: int
    """How long a full training is expected to be."""

    @property
    def cost(self) -> float:
        return self.trial.cost * self.epochs / self.trial.epochs

    @property
    def seconds(self) -> float:
        return forecast(self.trial.seconds_per_epoch, self.epochs)


@dataclass(frozen=True)
class Finals:
    finalists: list[Finalist]
    repeats: int
    seeds: int

    def longest_training(self) -> float:
        return max((finalist.seconds for finalist in self.finalists), default=0.0)

    def forecast(self, search: Search) -> float:
        retrainings = [finalist.seconds for finalist in self.finalists] * self.repeats
        workers = search.executor.workers
        return makespan(retrainings, workers) + self.longest_training() * math.ceil(self.seeds / workers)


def plan_finals(search: Search, trials: Sequence[Trial]) -> Finals:
    """Size the finals from the trials alone, never from the clock, so that a trial count replays a whole search."""
    settings = search.settings
    best: dict[str, Trial] = {}
    for trial in sorted((t for t in trials if t.status == "ok"), key=lambda t: (-(t.val_score or 0.0), t.index)):
        best.setdefault(trial.architecture, trial)
        if len(best) == (settings.top_k or TOP_K):
            break
    finalists = [Finalist(trial, _full_epochs(search, trial)) for trial in best.values()]
    if not finalists:
        return Finals([], 0, 0)
    spent = sum(trial.cost for trial in sorted(trials, key=lambda trial: trial.index))

    def affordable_repeats() -> int:
        return min(REPEATS, int(RETRAINING_SHARE * spent / sum(finalist.cost for finalist in finalists)))

    repeats = settings.repeats
    if repeats is None and settings.top_k is not None:
        repeats = max(1, affordable_repeats())
    elif repeats is None:
        while len(finalists) > 1 and affordable_repeats() < 2:
            finalists.pop()
        repeats = affordable_repeats() if len(finalists) > 1 else 0
    seeds = settings.seeds or min(SEEDS, max(2, int(TEST_SHARE * spent / max(f.cost for f in finalists))))
    return Finals(finalists, repeats, seeds)


def _full_epochs(search: Search, trial: Trial) -> int:
    was_shortened = trial.halved or search.settings.child_epochs or search.settings.child_patience
    return search.objective.price(trial.architecture).epochs if was_shortened and not trial.cut_at else trial.epochs


def choose_winner(search: Search, trials: Sequence[Trial]) -> SearchResult:
    finals = plan_finals(search, trials)
    if not finals.finalists:
        statuses = ", ".join(f"{count} {status}" for status, count in Counter(t.status for t in trials).items())
        raise InputError(f"all {len(trials)} children failed ({statuses}); see {search.logs.trials.path}")
    rounds = _retrain(search, finals)
    # A child's own score is biased by having been picked, so it counts only when there is nothing else.
    entries = list(zip(*rounds, strict=True)) or [(finalist.trial,) for finalist in finals.finalists]
    runs = max(entries, key=lambda runs: fmean(run.val_score or 0.0 for run in runs))
    return SearchResult(
        architecture=runs[0].architecture,
        val_acc=fmean(run.val_acc or 0.0 for run in runs),
        val_score=fmean(run.val_score or 0.0 for run in runs),
        trials=len(trials),
        failed=sum(trial.status != "ok" for trial in trials),
        top_k=len(finals.finalists),
        repeats=len(rounds),
        seeds=finals.seeds,
        cut_at=runs[0].cut_at,
        cuts={trial.index: trial.cut_at for trial in trials if trial.cut_at is not None},
    )


def _retrain(search: Search, finals: Finals) -> list[list[Run]]:
    """Every finalist on the same seeds, a round for each. Rounds that the budget leaves unfinished do not count."""
    runs = {(run.architecture, run.cut_at, run.seed): run for run in search.logs.finalists.read()}
    seeds = [search.selection_seed(FINALIST, repeat) for repeat in range(finals.repeats)]
    rounds = [[(f.trial.architecture, f.trial.cut_at, seed) for f in finals.finalists] for seed in seeds]

    def start(key: tuple[str, int | None, int]) -> Future[Outcome]:
        architecture, cut_at, seed = key
        objective = search.objective.shortened(cut_at)
        return search.submit(objective.price(architecture), objective.train, architecture, seed)

    def record(key: tuple[str, int | None, int], fields: dict[str, Any]) -> None:
        runs[key] = Run(architecture=key[0], cut_at=key[1], seed=key[2], **fields)
        search.logs.finalists.append(runs[key])

    futures = {start(key): key for keys in rounds for key in keys if key not in runs}
    gather(search, "retraining", futures, record, keep=finals.longest_training)
    finished = next((n for n, keys in enumerate(rounds) if not all(key in runs for key in keys)), len(rounds))
    return [[runs[key] for key in keys] for keys in rounds[:finished]]


def gather[Key](
    search: Search,
    stage: str,
    futures: Mapping[Future[Outcome], Key],
    record: Callable[[Key, dict[str, Any]], None],
    keep: Callable[[], float],
) -> None:
    """Record trainings as they finish, until only `keep()` seconds of the budget are left."""
    waiting = set(futures)
    try:
        while waiting:
            finished = len(futures) - len(waiting)
            search.meter.show(stage, f"{finished} of {len(futures)}", finished / len(futures))
            done, waiting = wait(waiting, search.clock.timeout(keep()), FIRST_COMPLETED)
            if not done:
                break
            for future in done:
                record(futures[future], search.row_fields(result_or(future)))
    finally:
        for future in futures:
            future.cancel()
