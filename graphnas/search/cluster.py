"""Workers on a Dask cluster."""

import sys
import threading
from collections.abc import Sequence, Set
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from graphnas.data.graph import Graph
from graphnas.errors import InputError
from graphnas.search.pool import Pool
from graphnas.search.shipping import GraphFile, Layout, answer, read_graph

try:
    from distributed import Client, KilledWorker
except ImportError:
    raise InputError("a scheduler needs Dask: pip install 'graphnas[cluster]'") from None

CONNECT_SECONDS = 5
POLL_SECONDS = 0.5

_training = threading.Lock()


class ClusterExecutor(Pool):
    """Uses every worker process of a scheduler, as they come and go.

    Jobs wait here and are pinned to a free worker. Dask's own queue would blame a death on every job queued on that
    worker, and would move graphs about.
    """

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._workers: dict[str, RemoteWorker] = {}
        self._is_waiting = False
        self._follow_workers()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def workers(self) -> int:
        return max(1, len(self._workers))

    def close(self) -> None:
        self.stop()
        self._client.close()

    def _watch(self) -> None:
        try:
            while not self.closed.wait(POLL_SECONDS):
                self._follow_workers()
        except Exception:
            if not self.closed.is_set():
                self.stop(InputError(f"lost the Dask scheduler at {self._address}; run the command again to continue"))

    def _follow_workers(self) -> None:
        present = self._client.nthreads(callback_timeout=6 * CONNECT_SECONDS)
        for address, worker in list(self._workers.items()):
            if address not in present or worker.gone.is_set():
                self._workers.pop(address).gone.set()
        for address in present.keys() - self._workers.keys():
            self._workers[address] = RemoteWorker(self._client, address)
            threading.Thread(target=self._keep_feeding, args=(self._workers[address],), daemon=True).start()
        if not (self._workers or self._is_waiting):
            print(f"Waiting for workers to join {self._address}", file=sys.stderr)
        self._is_waiting = not self._workers

    def _keep_feeding(self, worker: RemoteWorker) -> None:
        try:
            while not (worker.gone.is_set() or self.closed.is_set()):
                worker.interrupted = False
                self.feed(worker)
        except Exception as error:  # such as a worker without graphnas
            self.stop(InputError(f"a worker of {self._address} cannot run jobs: {error!r}"))


class RemoteWorker:
    """One Dask worker process, and the graphs that it holds. An interrupted job runs on there, unheeded."""

    def __init__(self, client: Any, address: str) -> None:
        self.gone = threading.Event()
        self.interrupted = False
        self._client = client
        self._here = {"workers": [address]}
        self._graphs: dict[str, Any] = {}

    def run(self, payload: bytes, graphs: Sequence[GraphFile], in_use: Set[str]) -> bytes:
        try:
            self._graphs = {key: held for key, held in self._graphs.items() if key in in_use}
            held = [self._hold(graph) for graph in graphs]
            task = self._client.submit(_answer_remotely, payload, *held, pure=False, **self._here)
            while not (self.gone.is_set() or self.interrupted):
                with suppress(TimeoutError):
                    return task.result(POLL_SECONDS)
        except CancelledError, KilledWorker, OSError, RuntimeError:
            # The watcher gets time to tell a lost worker from a lost scheduler, which is no job's fault.
            self.gone.wait(CONNECT_SECONDS)
            self.gone.set()
        raise EOFError

    def interrupt(self) -> None:
        self.interrupted = True

    def died_idle(self) -> bool:
        return self.gone.is_set()

    def _hold(self, graph: GraphFile) -> Any:
        if graph.key not in self._graphs:
            [content] = self._client.scatter([graph.content()], hash=False, timeout=CONNECT_SECONDS, **self._here)
            self._graphs[graph.key] = self._client.submit(_read_remotely, content, graph.layout, **self._here)
        return self._graphs[graph.key]


def _read_remotely(content: bytes, layout: Layout) -> Graph:
    return read_graph(memoryview(bytearray(content)), layout)


def _answer_remotely(payload: bytes, *graphs: Graph) -> bytes:
    from graphnas.training.process import tune_process

    with _training:  # a worker may have several threads, but torch has one generator
        tune_process(1)
        return answer(payload, graphs)
