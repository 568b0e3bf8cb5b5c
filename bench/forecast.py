"""How long a profile would take on many cores: recorded times, replayed in the order that the searches allow."""

import heapq
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from bench import cases, searches
from bench.cells import Cells, cells
from bench.folder import read_rows
from bench.methods import SEARCHED
from bench.plan import Entry, Plan, make_plan
from bench.reproduce import load_profile, profile_cases
from bench.rows import Search
from graphnas.search.strategies.catalogue import strategy_class
from graphnas.training.cost import estimate
from graphnas.training.settings import TrainSettings


class Job(NamedTuple):
    """A training, which can start once the first `after` jobs of its chain have finished."""

    seconds: float
    after: int = 0
    is_recorded: bool = True


Chain = Sequence[Job]


def estimate_profile(folder: Path, profile: str, cores: Iterable[int]) -> dict[str, Any]:
    recorded = cells(read_rows(folder))
    with tempfile.TemporaryDirectory() as empty:
        plan = make_plan(profile_cases(load_profile(profile)), Path(empty))
    chains = [_chain(search, plan, recorded, folder) for search in plan.searches]
    chains.append(_trainings(None, 0, plan, recorded))
    jobs = [job for chain in chains for job in chain]
    work = sum(job.seconds for job in jobs)
    spans = {count: makespan(chains, count) for count in cores}
    return {
        "core_seconds": work,
        "recorded": sum(job.seconds for job in jobs if job.is_recorded) / work,
        "estimates": [{"cores": count, "seconds": span, "busy": work / count / span} for count, span in spans.items()],
    }


def makespan(chains: Sequence[Chain], cores: int) -> float:
    """Seconds until all is done, if a free core takes the job that has been ready for longest."""
    ready: deque[tuple[int, int]] = deque()
    running: list[tuple[float, int, int]] = []
    finished: set[tuple[int, int]] = set()
    in_order, released = [0] * len(chains), [0] * len(chains)

    def release(chain: int) -> None:
        while (chain, in_order[chain]) in finished:
            in_order[chain] += 1
        while released[chain] < len(chains[chain]) and chains[chain][released[chain]].after <= in_order[chain]:
            ready.append((chain, released[chain]))
            released[chain] += 1

    for chain in range(len(chains)):
        release(chain)
    now = 0.0
    while ready or running:
        while ready and len(running) < cores:
            chain, job = ready.popleft()
            heapq.heappush(running, (now + chains[chain][job].seconds, chain, job))
        now, chain, job = heapq.heappop(running)
        finished.add((chain, job))
        release(chain)
    return now


def search_jobs(search: Search, seconds: Sequence[float], is_recorded: bool = True) -> list[Job]:
    """Children, of which a strategy that learns has only a window under way, and then finalists."""
    searcher = SEARCHED.get(search.method)
    window = search.window if not searcher or strategy_class(searcher.strategy).learns else search.children
    waits = [max(0, index + 1 - window) for index in range(search.children)] + [search.children] * _finalists(search)
    return [
        Job(time, after, is_recorded) for time, after in zip(islice(cycle(seconds), len(waits)), waits, strict=True)
    ]


def _finalists(search: Search) -> int:
    return min(search.top_k, search.children) * search.repeats


def _chain(search: Search, plan: Plan, recorded: Cells, folder: Path) -> Chain:
    if seconds := _trial_seconds(search, recorded, folder):
        jobs = search_jobs(search, seconds)
    else:
        jobs = search_jobs(search, [plan.searches[search] / (search.children + _finalists(search))], is_recorded=False)
    return jobs + _trainings(search, len(jobs), plan, recorded)


def _trial_seconds(search: Search, recorded: Cells, folder: Path) -> list[float]:
    """The trials of the longest recorded search of this kind, each stretched to the epochs that `search` would run."""
    kind = search.method, search.dataset, search.split
    alike = {s for s in recorded.values("search") if s and (s.method, s.dataset, s.split) == kind}
    logs = ([trial for trial in searches.trials(other, folder) if trial.epochs] for other in sorted(alike, key=repr))
    task = cases.task(search.dataset, search.split, search.seed)
    settings = TrainSettings(epochs=search.epochs or search.finalist_epochs, patience=search.patience)
    return [
        trial.seconds_per_epoch * cases.expected_epochs(estimate(cases.parse(trial.architecture), task, settings))
        for trial in max(logs, key=len, default=[])
    ]


def _trainings(search: Search | None, after: int, plan: Plan, recorded: Cells) -> list[Job]:
    """The final trainings that wait for a search, or for none."""

    def each(entry: Entry) -> Job:
        wanted = entry.row(0)
        for cell in recorded:
            if cell.rows and (cell.first.cell, cell.first.protocol) == (wanted.cell, wanted.protocol):
                return Job(sum(row.seconds for row in cell.rows) / len(cell.rows), after)
        return Job(plan.trainings[entry] / len(entry.seeds), after, is_recorded=False)

    return [job for entry in plan.trainings if entry.search == search for job in [each(entry)] * len(entry.seeds)]
