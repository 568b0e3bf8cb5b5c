"""A `Search` made real: run on an executor, looked up among the recorded winners, or priced."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from baselines.catalogue import tuning_space
from bench import cases
from bench.folder import digest
from bench.methods import BEYOND_PAPER, SEARCHED
from bench.rows import Search, Winner
from graphnas.search.driver import run_search
from graphnas.search.executor import Executor
from graphnas.search.folder import claimed_settings
from graphnas.search.journal import Journal
from graphnas.search.objective import Objective
from graphnas.search.records import Logs, SearchResult, Trial, read_result, read_trials
from graphnas.search.settings import SearchSettings
from graphnas.spaces.catalogue import SPACES
from graphnas.spaces.space import Space
from graphnas.training.settings import TrainSettings

RECORDED = Path(__file__).parent / "profiles" / "winners.jsonl"
_PRICED_DRAWS = 24


@cache
def _recorded_winners() -> dict[tuple[str, str, str], Winner]:
    return {(w.search.dataset, w.search.split, w.search.method): w for w in Journal(RECORDED, Winner).read()}


def recorded(search: Search) -> Winner | None:
    """The recorded winner for a search's method and split, with the budget that found it."""
    winner = _recorded_winners().get((search.dataset, search.split, search.method))
    return winner and winner.model_copy(update={"search": winner.search.model_copy(update={"recorded": True})})


def run(search: Search, out: Path, executor: Executor, device: str) -> tuple[Winner, list[Trial]]:
    training = TrainSettings(epochs=search.finalist_epochs, device=device)
    objective = Objective(cases.task(search.dataset, search.split, search.seed), training, parse=cases.parse)
    home = folder(search, out)
    result = _found_on_another_device(home, objective) or run_search(
        _space(search), objective, _settings(search), home, executor
    )
    # The search's own clock would include the time that other searches held the workers.
    children, finalists = trials(search, out), Logs(home).finalists.read()
    seconds = sum(training.seconds for training in (*children, *finalists))
    return Winner(search=search, architecture=result.architecture, seconds=seconds), children


def _found_on_another_device(home: Path, objective: Objective) -> SearchResult | None:
    """A search cannot change devices midway, but once it is over its winner may gain seeds anywhere."""
    claimed = claimed_settings(home)
    changed = [key for key, value in objective.identity().items() if claimed.get(key) != value]
    return read_result(home) if changed == ["device"] else None


def trials(search: Search, out: Path) -> list[Trial]:
    return read_trials(folder(search, out))


def share_done(search: Search, out: Path) -> float:
    return len(trials(search, out)) / (search.children + search.top_k * search.repeats)


@cache
def typical_models(search: Search) -> list[str]:
    """Random draws, which stand in for the children and the winner until these are known."""
    space, rng = _space(search), np.random.default_rng(0)
    if search.method in BEYOND_PAPER:  # which stay near their starting points
        return [*map(space.describe, space.portfolio)]
    sizes = [len(decision.options) for decision in space.decisions]
    return [space.describe(tuple(rng.integers(sizes).tolist())) for _ in range(_PRICED_DRAWS)]


def seconds_left(search: Search, out: Path) -> float:
    task = cases.task(search.dataset, search.split, search.seed)
    recipes = [cases.parse(description) for description in typical_models(search)]
    child, finalist = (
        float(np.mean([cases.need(recipe, task, settings).seconds for recipe in recipes]))
        for settings in (
            TrainSettings(epochs=search.epochs or search.finalist_epochs, patience=search.patience),
            TrainSettings(epochs=search.finalist_epochs),
        )
    )
    children = max(0, search.children - len(trials(search, out)))
    return children * child + min(search.top_k, search.children) * search.repeats * finalist


def _settings(search: Search) -> SearchSettings:
    searcher = SEARCHED.get(search.method)
    return SearchSettings(
        strategy=searcher.strategy if searcher else "tpe",
        thrifty=searcher is not None,  # a baseline's every trial trains in full, as in the paper
        samples=search.children,
        child_epochs=search.epochs,
        child_patience=search.patience,
        **search.model_dump(include={"top_k", "repeats", "window", "seed"}),
    )


def _space(search: Search) -> Space:
    if searcher := SEARCHED.get(search.method):
        return SPACES[searcher.semi_space if search.split == "semi" else searcher.sup_space]()
    return tuning_space(search.method, cases.dataset(search.dataset).name)


def folder(search: Search, out: Path) -> Path:
    name = re.sub(r"[^\w+-]", "-", f"{cases.dataset(search.dataset).name}-{search.split}-{search.method}")
    return out / "searches" / f"{name}-{digest(search.model_dump_json(exclude_defaults=True))}"
