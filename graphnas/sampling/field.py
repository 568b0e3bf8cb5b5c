"""Receptive fields: the part of a graph that some output rows depend on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.sampling.block import Block


@dataclass(frozen=True, eq=False)
class Field:
    """What a network reads. Level 0 is its output rows, and level k + 1 adds the rows that level k reads.

    Each level is a prefix of `nodes`, so `ops.first_rows` cuts a tensor down to a lower level. `blocks[k]` writes
    level k from level k + 1, and `features` are those of the last level.
    """

    graph: Graph
    nodes: np.ndarray
    features: ops.Rows
    blocks: Sequence[Block]
    placement: ops.Placement

    def size(self, level: int) -> int:
        return self.blocks[level].num_targets if level < len(self.blocks) else len(self.nodes)


def exact_field(graph: Graph, outputs: np.ndarray, hops: int, placement: ops.Placement) -> Field:
    """The field of distinct `outputs`, with all of their neighbours."""
    nodes, sizes = receptive_nodes(graph, outputs, hops)
    blocks = []
    if hops:
        place = np.empty(graph.num_nodes, np.int32)
        place[nodes] = np.arange(len(nodes))
        rows = graph.adjacency[nodes[: sizes[-2]]]
        widest = _with_loops(graph, rows.indptr, place[rows.indices], rows.data, graph.degrees[nodes], placement)
        blocks = [widest]
        for level in reversed(range(hops - 1)):
            blocks.insert(0, _head(blocks[0], sizes[level], sizes[level + 1]))
    return Field(graph, nodes, as_rows(graph.features[nodes], placement), blocks, placement)


def whole_field(graph: Graph, hops: int, placement: ops.Placement) -> Field:
    """Every node at every level, in the graph's own order."""
    edges = graph.adjacency
    block = _with_loops(graph, edges.indptr, edges.indices, edges.data, graph.degrees, placement)
    return Field(graph, np.arange(graph.num_nodes), as_rows(graph.features, placement), [block] * hops, placement)


def receptive_nodes(graph: Graph, outputs: np.ndarray, hops: int) -> tuple[np.ndarray, list[int]]:
    """The nodes within `hops` of the outputs, nearest first, and how many lie within each distance."""
    rings, is_reached = [outputs], np.zeros(graph.num_nodes, np.float32)
    for _ in range(hops):
        is_reached[rings[-1]] = 1
        is_adjacent = graph.adjacency @ is_reached > 0 if len(rings[-1]) else False  # a product copies no edges
        rings.append(np.flatnonzero(is_adjacent & (is_reached == 0)))
    return np.concatenate(rings), np.cumsum([len(ring) for ring in rings]).tolist()


def count_edges(graph: Graph, targets: np.ndarray) -> np.ndarray:
    """How many edges enter each target, its self-loop included."""
    return graph.adjacency.indptr[targets + 1] - graph.adjacency.indptr[targets] + 1


def as_rows(features: np.ndarray | sp.csr_array, placement: ops.Placement) -> ops.Rows:
    return (
        placement.tensor(features) if isinstance(features, np.ndarray) else ops.Sparse.from_scipy(features, placement)
    )


def _with_loops(
    graph: Graph, indptr: np.ndarray, sources: np.ndarray, weights: np.ndarray, degrees: np.ndarray, at: ops.Placement
) -> Block:
    rows = np.arange(len(indptr), dtype=np.int32)
    pattern = ops.Pattern(indptr + rows, np.insert(sources, indptr[:-1], rows[:-1]), len(degrees))
    return Block(pattern, degrees, np.insert(weights, indptr[:-1], 1) if graph.is_weighted else None, at)


def _head(block: Block, num_targets: int, num_sources: int) -> Block:
    if (num_targets, num_sources) == (block.num_targets, block.pattern.num_sources):
        return block  # once the field stops growing, levels share their matrices
    pattern = block.pattern.head(num_targets, num_sources)
    weights = None if block.weights is None else block.weights[: pattern.num_edges]
    return Block(pattern, block.degrees[:num_sources], weights, block.placement)
