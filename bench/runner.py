"""Carry out a plan: all its searches and trainings share one executor, and each row is stored as it comes."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from bench import provenance, searches
from bench.cases import Case
from bench.folder import row_log
from bench.plan import Entry, Plan
from bench.rows import Search
from graphnas.data.graph import Dataset
from graphnas.errors import InputError
from graphnas.search.executor import Executor, WorkerDied
from graphnas.search.progress import Meter

_PROGRESS_INTERVAL = 3.0


class Runner:
    """Searches have threads of their own, which only wait. All else happens in the thread that calls `run`.

    A search's winner trains ahead of other searches' children, so that whole entries appear early. Models that needed
    no search come last, and among them the entry that will have taken the least time goes next.
    """

    def __init__(self, plan: Plan, executor: Executor, device: str, meter: Meter) -> None:
        self._plan, self._executor, self._device, self._meter = plan, executor, device, meter
        self._logs = {entry.case.experiment: row_log(plan.out, entry.case.experiment) for entry in plan.entries}
        self._finished: SimpleQueue[Future] = SimpleQueue()
        self._handlers: dict[Future, Callable[[Future], None]] = {}
        self._threads = ThreadPoolExecutor(len(plan.searches) + 1)
        self._waiting = sorted(plan.searches, key=plan.searches.__getitem__)
        self._searches: dict[Search, Future] = {}
        self._seconds_trained, self.written = 0.0, 0
        self._faults: list[str] = []

    def run(self, deadline: float) -> None:
        """Work until all is done or `time.monotonic()` passes the deadline, then close the executor."""
        try:
            self._start_searches()
            for entry in sorted(self._plan.trainings, key=self._each):
                if not entry.search:
                    self._start(entry, self._each(entry), is_urgent=False)
            while self._handlers and time.monotonic() < deadline:
                self._show_progress()
                self._start_searches()
                self._handle_until(min(deadline, time.monotonic() + _PROGRESS_INTERVAL))
        finally:
            self._executor.close()
            self._threads.shutdown()
        if self._faults:
            raise InputError("\n".join([*self._faults, "The rows of all other entries are stored."]))

    def _start_searches(self) -> None:
        """Cheapest first, and one more at a time than there are workers, whose number may grow on a cluster."""
        while self._waiting and sum(not f.done() for f in self._searches.values()) <= self._executor.workers:
            search = self._waiting.pop(0)
            future = self._threads.submit(searches.run, search, self._plan.out, self._executor, self._device)
            self._searches[search] = future
            self._watch(future, partial(self._searched, search))

    def _handle_until(self, moment: float) -> None:
        with suppress(Empty):
            while self._handlers and (wait := moment - time.monotonic()) > 0:
                future = self._finished.get(timeout=wait)
                self._handlers.pop(future)(future)

    def _show_progress(self) -> None:
        plan, seconds = self._plan, self._seconds_trained
        for search, future in self._searches.items():
            share = 1 if future.done() else searches.share_done(search, plan.out)
            seconds += share * plan.searches[search]
        searched = f"{sum(f.done() for f in self._searches.values())} of {len(plan.searches)} searches, "
        counts = f"{searched if plan.searches else ''}{self.written:,} of {plan.rows_left:,} trainings"
        self._meter.show("running", counts, seconds / (plan.seconds or 1))

    def _each(self, entry: Entry) -> float:
        return self._plan.trainings[entry] / len(entry.seeds)

    def _watch(self, future: Future, handler: Callable[[Future], None]) -> None:
        self._handlers[future] = handler
        future.add_done_callback(self._finished.put)

    def _searched(self, search: Search, future: Future) -> None:
        self._start_searches()
        try:
            winner, trials = future.result()
        except InputError as error:  # hours of other work should not end with it
            self._faults.append(f"The {search.method} search on {search.dataset} {search.split} failed: {error}.")
            return
        for waiting in self._plan.trainings:
            if waiting.search == search:
                entry = waiting.with_winner(winner)
                entry.check(self._plan.out)
                entry = replace(entry, fields=entry.fields | entry.case.from_trials(trials))
                self._start(entry, self._each(waiting), is_urgent=True)

    def _start(self, entry: Entry, seconds: float, is_urgent: bool) -> None:
        """Seeds are submitted as others finish, since a queued job holds a copy of the labels."""
        description = entry.fields["architecture"]
        case = replace(entry.case, settings=entry.case.settings.model_copy(update={"device": self._device}))
        memory, stamp = case.need(description).memory, {"command": case.command(description), "code": provenance.code()}
        waiting, queued = list(entry.seeds), set[int]()

        def top_up() -> None:
            while waiting and len(queued) <= self._executor.workers:
                queued.add(seed := waiting.pop(0))
                priority = 1 if is_urgent else -seconds * (case.seeds.index(seed) + 1)
                job = (_measure, case, case.load(), description, seed)
                self._watch(self._executor.submit(*job, priority=priority, memory=memory), partial(store, seed))

        def store(seed: int, future: Future) -> None:
            measured = {"status": "worker_died"} if isinstance(future.exception(), WorkerDied) else future.result()
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._logs[case.experiment].append(entry.row(seed, **stamp | measured, finished=now))
            self.written += 1
            self._seconds_trained += seconds
            queued.remove(seed)
            top_up()

        top_up()


def _measure(case: Case, data: Dataset, description: str, seed: int) -> dict[str, Any]:
    """A cluster's worker may run other code than the command does, so it names its own."""
    origin = provenance.machine(case.settings.device) | {"code": provenance.code()}
    return case.measure(data, description, seed) | origin
