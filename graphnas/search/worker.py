"""One long-lived local worker process, seen from both ends of its pipe."""

import os
import signal
import threading
import time
from collections.abc import Sequence, Set
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import recv_handle, send_handle

from loky.backend import get_context

from graphnas.data.graph import Graph
from graphnas.search.shipping import GraphFile, answer, map_graph

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
ORPHAN_CHECK_SECONDS = 0.2


class LocalWorker:
    """loky starts it without importing the caller's main module, so notebooks and unguarded scripts work."""

    def __init__(self) -> None:
        self._pipe, far_end = Pipe()
        self._mapped: set[str] = set()
        self._has_worked = False
        self._process = get_context("loky").Process(target=_serve, args=(far_end, os.getpid()), env=ONE_THREAD)
        self._process.start()
        far_end.close()

    def run(self, payload: bytes, graphs: Sequence[GraphFile], in_use: Set[str]) -> bytes:
        unmapped = [graph for graph in graphs if graph.key not in self._mapped]
        keys = [graph.key for graph in graphs]
        self._pipe.send((payload, keys, {graph.key: graph.layout for graph in unmapped}, in_use))
        for graph in unmapped:
            send_handle(self._pipe, graph.file.fileno(), self._process.pid)
        self._mapped.update(keys)
        reply = self._pipe.recv_bytes()
        self._has_worked = True
        return reply

    def died_idle(self) -> bool:
        """Whether it died between jobs. One that could never start fails its first job, rather than start for ever."""
        return self._has_worked and not self._process.is_alive()

    def interrupt(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        self.interrupt()
        self._process.join()
        self._pipe.close()


def _serve(pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_when_orphaned, args=(parent,), daemon=True).start()
    from graphnas.training.process import tune_process

    tune_process(1)
    graphs: dict[str, Graph] = {}
    try:
        while True:
            payload, keys, layouts, in_use = pipe.recv()
            graphs = {key: graph for key, graph in graphs.items() if key in in_use}
            graphs |= {key: map_graph(recv_handle(pipe), layout) for key, layout in layouts.items()}
            pipe.send_bytes(answer(payload, [graphs[key] for key in keys]))
    except EOFError, ConnectionError:
        return


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(ORPHAN_CHECK_SECONDS)
    os._exit(1)
