"""Algorithm 1 of GraphNAS for any strategy: train children, retrain the best, and keep the winner."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from graphnas.errors import InputError
from graphnas.search.children import Children
from graphnas.search.clock import GRACE, Clock
from graphnas.search.context import Search
from graphnas.search.executor import Executor
from graphnas.search.finals import choose_winner
from graphnas.search.folder import claim
from graphnas.search.journal import write_record
from graphnas.search.objective import Objective
from graphnas.search.progress import open_meter
from graphnas.search.records import RESULT, Logs, SearchResult, read_result
from graphnas.search.settings import SearchSettings
from graphnas.search.strategies.catalogue import strategy_class
from graphnas.spaces.space import Space

Finish = Callable[[Search, SearchResult], SearchResult]


def run_search(
    space: Space,
    objective: Objective,
    settings: SearchSettings,
    folder: Path,
    executor: Executor,
    *,
    progress: bool = False,
    started: float | None = None,
    finish: Finish | None = None,
) -> SearchResult:
    """Search without test labels, continuing whatever `folder` holds. More samples or budget extend a finished search.

    The budget counts from `started`, a `time.time()`, and over all sittings. `finish` runs once the winner is fixed,
    within the budget and the folder's lock, and may add to the result.
    """
    started = started or time.time()
    if settings.strategy == "portfolio" and not space.portfolio:
        raise InputError("this space has no portfolio; choose another strategy")
    with claim(folder, _identity(space, objective, settings)):
        logs = Logs(folder)
        to_run = _replaying(read_result(folder), settings)
        spent = logs.elapsed()
        if to_run.budget and spent > to_run.budget + GRACE:
            raise InputError(f"this search has run for {spent:.0f} s, more than the budget of {to_run.budget:g} s")
        clock = Clock(started - spent, to_run.budget)
        with open_meter(clock, progress) as meter:
            search = Search(space, objective, to_run, executor, logs, clock, meter)
            result = choose_winner(search, Children(search).run())
            if finish:
                result = finish(search, result)
        extent = {"samples": settings.samples, "budget": settings.budget, "seconds": logs.elapsed()}
        result = result.model_copy(update=extent)
        write_record(folder / RESULT, result)
    return result


def _identity(space: Space, objective: Objective, settings: SearchSettings) -> dict[str, Any]:
    first = space.describe((0,) * len(space.decisions))
    digest = hashlib.sha256(repr((space.decisions, space.portfolio, first)).encode()).hexdigest()[:8]
    return {
        "space": f"{type(space).__name__.removesuffix('Space').lower()} ({len(space.decisions)} decisions, {digest})",
        **settings.model_dump(exclude={"samples", "budget", "seeds"}),
        "window": settings.window or strategy_class(settings.strategy).window,
        **objective.identity(),
    }


def _replaying(earlier: SearchResult | None, settings: SearchSettings) -> SearchSettings:
    """Once a budget has run out, what its clock decided stands, until a larger budget is given."""
    if not (earlier and earlier.budget and settings.budget and settings.samples == earlier.samples):
        return settings
    if settings.budget < earlier.budget:
        raise InputError(f"budget was {earlier.budget:g} s, and cannot be lowered to {settings.budget:g} s")
    if settings.budget > earlier.budget:
        return settings
    decided = earlier.model_dump(include={"top_k", "repeats"})
    return settings.changed(budget=None, samples=earlier.trials, seeds=settings.seeds or earlier.seeds, **decided)
