"""Workers on this machine."""

import heapq
import itertools
import math
import signal
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import loky
import psutil

from graphnas.data.graph import Graph
from graphnas.errors import InputError
from graphnas.search.executor import Executor, T, WorkerDied, cancellable_future
from graphnas.search.shipping import GraphFile, pack
from graphnas.search.worker import Worker

IDLE_WORKER_BYTES = 300 * 2**20


@dataclass(order=True)
class Job:
    rank: tuple[float, int]
    payload: bytes = field(compare=False)
    graphs: list[GraphFile] = field(compare=False)
    memory_share: float = field(compare=False)
    future: Future[Any] = field(compare=False, default_factory=cancellable_future)
    is_retry: bool = field(compare=False, default=False)


class LocalExecutor(Executor):
    """Jobs run side by side while their memory fits; one that does not fit beside the others waits and runs alone.

    So the number of workers never decides whether a job has enough memory.
    """

    def __init__(self, workers: int | None = None, device: str = "cpu") -> None:
        most = max(1, psutil.virtual_memory().total // (2 * IDLE_WORKER_BYTES))
        if workers is not None and not 1 <= workers <= most:
            raise InputError(f"workers must be from 1 to {most}, as many as this machine's memory holds, not {workers}")
        # Processes on one GPU each keep the memory that they have freed, so a neighbour could starve a job.
        count = workers or (min(loky.cpu_count(), most) if device.lower() == "cpu" else 1)
        self._device = device
        self._changed = threading.Condition()
        self._queue: list[Job] = []
        self._running: dict[Worker, Job] = {}
        self._order = itertools.count()
        self._closed = False
        self._files: WeakKeyDictionary[Graph, GraphFile] = WeakKeyDictionary()
        self._threads = [threading.Thread(target=self._tend_worker, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def workers(self) -> int:
        return len(self._threads)

    @cached_property
    def capacity(self) -> int:
        """The bytes that jobs share. It is worked out late, so that torch loads here while it loads in the workers."""
        from graphnas.training.device import memory_limit
        from graphnas.training.settings import TrainSettings

        return max(1, memory_limit(TrainSettings(device=self._device)) - self.workers * IDLE_WORKER_BYTES)

    def submit(self, function: Callable[..., T], *args: Any, priority: float = 0.0, memory: int = 0) -> Future[T]:
        payload, graphs = pack(function, args)
        share = memory / self.capacity
        with self._changed:
            if self._closed:
                raise CancelledError
            for graph in graphs:
                if graph not in self._files:
                    self._files[graph] = GraphFile(graph)
            job = Job((-priority, next(self._order)), payload, [self._files[graph] for graph in graphs], share)
            job.future.add_done_callback(self._abandon)
            heapq.heappush(self._queue, job)
            self._changed.notify_all()
        return job.future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            unfinished = [*self._queue, *self._running.values()]
            self._changed.notify_all()
        for job in unfinished:
            job.future.cancel()
        for thread in self._threads:
            thread.join()
        self._files.clear()

    def _abandon(self, future: Future[Any]) -> None:
        with self._changed:
            for worker, job in self._running.items():
                if job.future is future:
                    worker.kill()
            self._changed.notify_all()

    def _tend_worker(self) -> None:
        # Workers inherit this thread's mask, so Ctrl-C cannot hit one that is still starting.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        while not self._closed:
            with closing(Worker()) as worker:
                while (job := self._take(worker)) and self._run(worker, job):
                    pass

    def _take(self, worker: Worker) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._next_fits())
            if self._closed or worker.died_idle():
                return None
            self._running[worker] = heapq.heappop(self._queue)
            return self._running[worker]

    def _next_fits(self) -> bool:
        while self._queue and self._queue[0].future.cancelled():
            heapq.heappop(self._queue)
        if not self._queue:
            return False
        return not self._running or sum(job.memory_share for job in [self._queue[0], *self._running.values()]) <= 1

    def _run(self, worker: Worker, job: Job) -> bool:
        """Run a job and settle its future, or queue it again. Returns whether the worker is still usable."""
        with self._changed:
            in_use = {file.key for file in [*self._files.values(), *job.graphs]}
        survived = True
        try:
            result, error = worker.run(job.payload, job.graphs, in_use)
        except (EOFError, OSError):
            result, error, survived = None, WorkerDied("the job killed its worker twice"), False
        with self._changed:
            del self._running[worker]
            self._changed.notify_all()
            if job.future.cancelled():
                return False
            if not survived and not job.is_retry:
                # Alone this time, in case it was the neighbours' memory that got it killed.
                job.is_retry, job.memory_share = True, math.inf
                heapq.heappush(self._queue, job)
                return False
        with suppress(InvalidStateError):  # cancelled a moment ago
            job.future.set_exception(error) if error else job.future.set_result(result)
        return survived
