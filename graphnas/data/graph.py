"""A graph, its labels, and the test-blind view of them that training receives."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp

if TYPE_CHECKING:
    from graphnas.data.encoding import Encoding

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Graph:
    """Node features and undirected edges, without labels.

    `features` is (nodes, F) float32, C-ordered or CSR. `adjacency` is symmetric CSR with sorted int32 indices,
    positive float32 weights (all 1 when the graph is unweighted) and no self-loops.
    """

    features: np.ndarray | sp.csr_array
    adjacency: sp.csr_array

    @property
    def num_nodes(self) -> int:
        return self.features.shape[0]

    @property
    def num_features(self) -> int:
        return self.features.shape[1]

    @property
    def num_edges(self) -> int:
        return self.adjacency.nnz // 2

    @cached_property
    def degrees(self) -> np.ndarray:
        """Each node's total edge weight, without a self-loop."""
        return self.adjacency @ np.ones(self.num_nodes, np.float32)

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.adjacency.data != 1).any())


@dataclass(frozen=True, eq=False)
class Split:
    """Disjoint int64 arrays of labelled nodes."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Labelled:
    """Some nodes and their class numbers, both int64."""

    nodes: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Task:
    """All that training, tuning and search may see: it holds no test label."""

    graph: Graph
    num_classes: int
    train: Labelled
    val: Labelled

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, which tells whether a saved run was made on this task."""
        digest = hashlib.sha256(repr((self.graph.features.shape, self.num_classes)).encode())
        arrays = [self.train.nodes, self.train.labels, self.val.nodes, self.val.labels]
        for matrix in (self.graph.features, self.graph.adjacency):
            arrays += [matrix] if isinstance(matrix, np.ndarray) else [matrix.indptr, matrix.indices, matrix.data]
        for array in arrays:
            digest.update(repr(array.shape).encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A graph with a class number, or `UNLABELLED`, for every node."""

    name: str
    graph: Graph
    labels: np.ndarray
    class_names: tuple[str, ...]
    own_split: Split | None = None
    own_split_name: str = "own"
    """What `--split` calls `own_split`: "semi" for the papers' benchmark graphs."""
    generated: bool = False
    notes: tuple[str, ...] = ()
    """How the data was understood, in sentences for the user."""
    node_ids: list[str] | None = None
    encoding: Encoding | None = None
    """How a user's columns became the features; built-in data has none."""

    @property
    def ids(self) -> list[str]:
        """The nodes' ids as the user gave them, or else their numbers."""
        return self.node_ids or list(numbered(self.graph.num_nodes))

    def labelled(self, nodes: np.ndarray) -> Labelled:
        return Labelled(nodes, self.labels[nodes])

    def task(self, split: Split) -> Task:
        return Task(self.graph, len(self.class_names), self.labelled(split.train), self.labelled(split.val))


def numbered(count: int) -> tuple[str, ...]:
    """Names for classes or nodes that have only numbers."""
    return tuple(map(str, range(count)))
