"""Timing the engine and the peer on the same cases, one after the other, each in its own process on one thread."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Self

import torch

from bench import provenance
from bench.speed.dense import DenseWork, dense_work
from bench.speed.timing import SIDES, STYLES, Side, Timing, epoch_seconds, time_engine, time_peer
from bench.speed.workloads import WIDEST, Case
from graphnas.errors import InputError
from graphnas.search.journal import Journal, Row
from graphnas.training import device
from graphnas.training.process import tune_process
from graphnas.training.settings import TrainSettings


class Result(Row):
    """One case. A style is missing from `timings` if it did not fit in `peer_memory` bytes."""

    case: Case
    timings: dict[Side, Timing]
    dense: DenseWork
    peer_memory: int
    machine: str
    code: str

    @property
    def is_complete(self) -> bool:
        return all(style in self.timings for style in STYLES)

    def seconds(self, side: Side) -> float:
        return epoch_seconds(self.timings[side], side)

    def speed_up(self, style: Side) -> float:
        return self.seconds(style) / self.seconds("ours")


class Race:
    """A context manager that holds the processes. Results are appended to `path`; those already there are reused."""

    def __init__(self, path: Path, device_name: str = "cpu", peer_memory: int | None = None) -> None:
        self._settings = TrainSettings(device=device_name, estimator="exact")
        self._peer_memory = peer_memory or device.memory_limit(self._settings)
        self._machine = provenance.machine(device_name)["machine"]
        self.path, self._journal = path, Journal(path, Result)
        self.results = {result.case: result for result in self._journal.read()}
        if others := {result.machine for result in self.results.values()} - {self._machine}:
            raise InputError(f"{path} was timed on {others.pop()}, not on {self._machine}; choose another file")
        self._engine, self._peer = self._new_process("ours"), self._new_process("plain")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.shutdown()
        self._peer.shutdown()

    def result(self, case: Case) -> Result:
        if case not in self.results:
            timings = {side: self._time(case, side) for side in SIDES}
            self.results[case] = Result(
                case=case,
                timings={side: timing for side, timing in timings.items() if timing},
                dense=self._engine.submit(dense_work, case, self._settings).result(),
                peer_memory=self._peer_memory,
                machine=self._machine,
                code=provenance.code(),
            )
            self._journal.append(self.results[case])
        return self.results[case]

    def _time(self, case: Case, side: Side) -> Timing | None:
        if case.workload != WIDEST:
            return self._time_in(self._engine if side == "ours" else self._peer, case, side)
        with self._new_process(side) as process:  # so that the peak memory is this case's
            return self._time_in(process, case, side)

    def _time_in(self, process: ProcessPoolExecutor, case: Case, side: Side) -> Timing | None:
        if side == "ours":
            return process.submit(time_engine, case, self._settings).result()
        return process.submit(time_peer, case, side, self._settings).result()

    def _new_process(self, side: Side) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        if side == "ours":
            return ProcessPoolExecutor(1, context, tune_process, (1,))
        return ProcessPoolExecutor(1, context, _start_peer, (self._peer_memory, self._settings.device))


def _start_peer(memory: int, device_name: str) -> None:
    """The allocator keeps its defaults. Past the limit an allocation fails, before the system kills anything."""
    torch.set_num_threads(1)
    if device_name == "cpu":
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
