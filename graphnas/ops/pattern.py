"""Which sources each target reads."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor


class Pattern:
    """The structure of a CSR matrix: target v reads the sources `indices[indptr[v]:indptr[v + 1]]`, both int32."""

    def __init__(self, indptr: np.ndarray, indices: np.ndarray, num_sources: int) -> None:
        self.indptr, self.indices = np.ascontiguousarray(indptr, np.int32), np.ascontiguousarray(indices, np.int32)
        self.num_targets, self.num_sources, self.num_edges = len(indptr) - 1, num_sources, len(indices)
        self._on_device: dict[tuple[str, torch.device], Tensor] = {}

    def at_edges(self, of_targets: np.ndarray) -> np.ndarray:
        """Each edge's copy of its target's value."""
        return np.repeat(of_targets[: self.num_targets], np.diff(self.indptr))

    @cached_property
    def targets(self) -> np.ndarray:
        return self.at_edges(np.arange(self.num_targets, dtype=np.int32))

    @cached_property
    def positions(self) -> np.ndarray:
        return np.arange(self.num_edges, dtype=np.int32)

    @cached_property
    def transposed(self) -> tuple[Pattern, np.ndarray]:
        """The reversed edges, and the position that each of them has here."""
        by_source = sp.csr_array(
            (self.positions, self.indices, self.indptr), (self.num_targets, self.num_sources)
        ).tocsc()
        return Pattern(by_source.indptr, by_source.indices, self.num_targets), by_source.data

    def head(self, num_targets: int, num_sources: int) -> Pattern:
        """The edges of the first targets, which must read only the first `num_sources` sources."""
        return Pattern(self.indptr[: num_targets + 1], self.indices[: self.indptr[num_targets]], num_sources)

    def edge_index(self, device: torch.device) -> Tensor:
        """Sources above targets, as in PyG."""
        return self._kept("edge_index", device, lambda: np.stack([self.indices, self.targets]))

    def starts(self, device: torch.device) -> Tensor:
        """The position of each target's first edge."""
        return self._kept("starts", device, lambda: self.indptr[:-1])

    def transposed_positions(self, device: torch.device) -> Tensor:
        return self._kept("transposed_positions", device, lambda: self.transposed[1])

    def _kept(self, name: str, device: torch.device, make: Callable[[], np.ndarray]) -> Tensor:
        if (name, device) not in self._on_device:
            self._on_device[name, device] = torch.from_numpy(make()).to(device, torch.int64)
        return self._on_device[name, device]


def regular(sources: np.ndarray, num_sources: int) -> Pattern:
    """The pattern in which target v reads `sources[v]`."""
    return Pattern(np.arange(len(sources) + 1) * sources.shape[1], sources.ravel(), num_sources)


@lru_cache(maxsize=16)
def complete(num_targets: int, num_sources: int) -> Pattern:
    return regular(np.tile(np.arange(num_sources), (num_targets, 1)), num_sources)
