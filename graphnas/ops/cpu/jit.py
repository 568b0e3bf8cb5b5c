"""Compiling kernels once, and spreading a large call over threads."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import torch
from numba.core import event

_OPTIONS = {"nogil": True, "error_model": "numpy"}
_WORK_PER_THREAD = 2_000_000  # multiply-adds; below this, waking a thread costs more than it saves


def inline(function: Callable[..., Any]) -> Any:
    """A helper of kernels, compiled into each of its callers."""
    return numba.njit(function, forceinline=True, **_OPTIONS)


class Kernel:
    """A function compiled on first use and cached on disk: beside its source, or else in the user's cache folder."""

    def __init__(self, function: Callable[..., Any]) -> None:
        try:
            self._compiled = numba.njit(function, cache=True, **_OPTIONS)
        except RuntimeError:  # neither folder is writable
            self._compiled = numba.njit(function, **_OPTIONS)

    def __call__(self, *args: Any) -> Any:
        if self._compiled.overloads:
            return self._compiled(*args)
        with event.install_listener("numba:compile", _CompileNotice()):
            return self._compiled(*args)

    def spread(self, items: int | np.ndarray, work: int, *args: Any) -> None:
        """Call `kernel(start, stop, *args)` on ranges that cover the items, on as many threads as torch uses.

        `items` is a count, or a CSR row pointer, whose rows are then dealt out by their entries. A kernel writes
        each output from one range only, so the result does not depend on the number of threads.
        """
        count = items if isinstance(items, int) else len(items) - 1
        if (
            work < 2 * _WORK_PER_THREAD
            or (threads := min(torch.get_num_threads(), work // _WORK_PER_THREAD, count)) < 2
        ):
            self(0, count, *args)
            return
        shares = np.arange(threads) / threads
        starts = shares * count if isinstance(items, int) else items.searchsorted((shares * items[-1]).astype("i4"))
        own, *others = pairwise([*map(int, starts), count])
        futures = [_pool(os.getpid()).submit(self, *span, *args) for span in others]
        self(*own, *args)
        for future in futures:
            future.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a fork inherits no threads."""
    return ThreadPoolExecutor(os.cpu_count(), "graphnas-kernel")


class _CompileNotice(event.Listener):
    def on_start(self, event: event.Event) -> None:
        _announce_compiling()

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def _announce_compiling() -> None:
    logging.getLogger("graphnas").warning("Compiling CPU kernels. This happens once and takes under a minute.")
