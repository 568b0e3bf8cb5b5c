"""Settings for a process that is ours: a command or a worker. The library never changes its caller's."""

import ctypes
import os
import platform

import torch

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def tune_process(threads: int | None = None) -> None:
    """Use `threads` threads (by default torch's choice), and keep freed memory for the next epoch."""
    if threads:
        torch.set_num_threads(threads)
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for large tensors
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each large tensor goes back to the system when freed, and is faulted in again page by page.
        libc = ctypes.CDLL(None)
        libc.mallopt(_MMAP_THRESHOLD, 2**28)
        libc.mallopt(_TRIM_THRESHOLD, 2**30)


def release_memory() -> None:
    """Hand the freed memory that `tune_process` keeps back to the system."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
