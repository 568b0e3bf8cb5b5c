"""Workers on this machine."""

import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from typing import Any

import loky
import psutil

from graphnas.errors import InputError
from graphnas.search.pool import Job, Pool
from graphnas.search.worker import LocalWorker

IDLE_WORKER_BYTES = 300 * 2**20


class LocalExecutor(Pool):
    """Jobs run side by side while their memory fits; one that does not fit beside the others waits and runs alone.

    So the number of workers never decides whether a job has enough memory.
    """

    def __init__(self, workers: int | None = None, device: str = "cpu") -> None:
        super().__init__()
        most = max(1, psutil.virtual_memory().total // (2 * IDLE_WORKER_BYTES))
        if workers is not None and not 1 <= workers <= most:
            raise InputError(f"workers must be from 1 to {most}, as many as this machine's memory holds, not {workers}")
        # Processes on one GPU each keep the memory that they have freed, so a neighbour could starve a job.
        count = workers or (min(loky.cpu_count(), most) if device.lower() == "cpu" else 1)
        self.capacity = 0
        self._device = device
        self._threads = [threading.Thread(target=self._keep_a_worker, daemon=True) for _ in range(count)]
        for thread in self._threads:
            thread.start()

    @property
    def workers(self) -> int:
        return len(self._threads)

    def submit[T](self, function: Callable[..., T], *args: Any, priority: float = 0.0, memory: int = 0) -> Future[T]:
        if memory and not self.capacity:  # only now, so that torch loads here while it loads in the workers
            from graphnas.training.device import memory_limit
            from graphnas.training.settings import TrainSettings

            self.capacity = max(1, memory_limit(TrainSettings(device=self._device)) - self.workers * IDLE_WORKER_BYTES)
        return super().submit(function, *args, priority=priority, memory=memory)

    def fit_together(self, jobs: Sequence[Job]) -> bool:
        # A retry runs alone, in case it was the neighbours' memory that got it killed.
        return sum(job.memory for job in jobs) <= self.capacity and not any(job.is_retry for job in jobs)

    def close(self) -> None:
        self.stop()
        for thread in self._threads:
            thread.join()

    def _keep_a_worker(self) -> None:
        try:
            # Workers inherit this thread's mask, so Ctrl-C cannot hit one that is still starting.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            while not self.closed.is_set():
                with closing(LocalWorker()) as worker:
                    self.feed(worker)
        except Exception as error:  # such as too many processes; callers must not wait for ever
            self.stop(error)
