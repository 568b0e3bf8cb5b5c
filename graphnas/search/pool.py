"""The queue that local and cluster executors share. Each worker gets one job at a time, so a death has one cause."""

import heapq
import itertools
import pickle
import threading
from collections.abc import Callable, Sequence, Set
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from graphnas.data.graph import Graph
from graphnas.search.executor import Executor, WorkerDied
from graphnas.search.shipping import GraphFile, pack


class Worker(Protocol):
    def run(self, payload: bytes, graphs: Sequence[GraphFile], in_use: Set[str]) -> bytes:
        """A packed job's reply. The worker forgets graphs not `in_use`. Its death raises EOFError or OSError."""

    def interrupt(self) -> None:
        """Make `run` raise, from another thread."""

    def died_idle(self) -> bool: ...


@dataclass
class Job:
    rank: tuple[float, int]
    payload: bytes
    graphs: list[GraphFile]
    memory: int
    future: Future[Any] = field(default_factory=Future)
    is_retry: bool = False

    def __lt__(self, other: Job) -> bool:
        return self.rank < other.rank

    def settle(self, result: object = None, error: Exception | None = None) -> None:
        with suppress(InvalidStateError):  # it was cancelled
            if error:
                self.future.set_exception(error)
            else:
                self.future.set_result(result)


class Pool(Executor):
    """A subclass calls `feed` on a thread of its own for each worker."""

    def __init__(self) -> None:
        self.closed = threading.Event()
        self._changed = threading.Condition()
        self._queue: list[Job] = []
        self._running: dict[Worker, Job] = {}
        self._order = itertools.count()
        self._files: WeakKeyDictionary[Graph, GraphFile] = WeakKeyDictionary()
        self._failure: Exception | None = None

    def fit_together(self, jobs: Sequence[Job]) -> bool:
        return True

    def submit[T](self, function: Callable[..., T], *args: Any, priority: float = 0.0, memory: int = 0) -> Future[T]:
        payload, graphs = pack(function, args)
        with self._changed:
            if self.closed.is_set():
                raise self._failure or CancelledError
            for graph in graphs:
                if graph not in self._files:
                    self._files[graph] = GraphFile(graph)
            job = Job((-priority, next(self._order)), payload, [self._files[graph] for graph in graphs], memory)
            job.future.add_done_callback(self._when_done)
            heapq.heappush(self._queue, job)
            self._changed.notify_all()
        return job.future

    def stop(self, failure: Exception | None = None) -> None:
        """Take no more jobs, and cancel the unfinished ones or fail them."""
        with self._changed:
            self.closed.set()
            self._failure = failure
            self._files.clear()
            unfinished = [*self._queue, *self._running.values()]
            self._changed.notify_all()
        for job in unfinished:
            if failure:
                job.settle(error=failure)
            else:
                job.future.cancel()

    def feed(self, worker: Worker) -> None:
        """Give `worker` jobs until it dies or is interrupted, or the pool stops."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.closed.is_set() or self._next_can_start())
                if self.closed.is_set() or worker.died_idle():
                    return
                job = self._running[worker] = heapq.heappop(self._queue)
                in_use = {file.key for file in [*self._files.values(), *job.graphs]}
            if not self._run(worker, job, in_use):
                return

    def _next_can_start(self) -> bool:
        while self._queue and self._queue[0].future.done():
            heapq.heappop(self._queue)
        return bool(self._queue) and (not self._running or self.fit_together([self._queue[0], *self._running.values()]))

    def _run(self, worker: Worker, job: Job, in_use: Set[str]) -> bool:
        """Settle a job or queue it again. Returns whether the worker is still usable."""
        reply = None
        with suppress(EOFError, OSError):
            reply = worker.run(job.payload, job.graphs, in_use)
        with self._changed:
            del self._running[worker]
            self._changed.notify_all()
            if job.future.done():
                return False
            if reply is None and not job.is_retry:
                job.is_retry = True
                heapq.heappush(self._queue, job)
                return False
        try:
            if reply is None:
                raise WorkerDied("a job's worker died, and so did the one that tried it again")
            job.settle(*pickle.loads(reply))
        except Exception as error:
            job.settle(error=error)
        return reply is not None

    def _when_done(self, future: Future[Any]) -> None:
        # A future stays pending while its job runs, so that it can still be cancelled.
        if future.cancelled():
            future.set_running_or_notify_cancel()  # wakes `concurrent.futures.wait`
        with self._changed:
            for worker, job in self._running.items():
                if job.future is future:
                    worker.interrupt()
            self._changed.notify_all()
