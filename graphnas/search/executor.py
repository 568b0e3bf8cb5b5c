"""The one interface through which work reaches local workers or a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self


class WorkerDied(RuntimeError):
    """A job's worker died while running it, and so did the worker that tried it again."""


class Executor(ABC):
    """Runs jobs on worker processes of one thread each. Several threads may submit to one executor.

    A `Graph` anywhere among a job's arguments reaches each worker once, however many jobs use it.
    """

    @property
    @abstractmethod
    def workers(self) -> int: ...

    @abstractmethod
    def submit[T](self, function: Callable[..., T], *args: Any, priority: float = 0.0, memory: int = 0) -> Future[T]:
        """Queue `function(*args)`, which needs about `memory` bytes. Higher priorities start first.

        The future can be cancelled until it is done, even while its job runs.
        """

    @abstractmethod
    def close(self) -> None:
        """Cancel every unfinished job and let the workers go."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open_executor(workers: int | None = None, scheduler: str | None = None, device: str = "cpu") -> Executor:
    """Start local workers, by default one for each usable core or one for a GPU, or connect to a Dask scheduler."""
    if scheduler is not None:
        from graphnas.search.cluster import ClusterExecutor

        return ClusterExecutor(scheduler)
    from graphnas.search.local import LocalExecutor

    return LocalExecutor(workers, device)
