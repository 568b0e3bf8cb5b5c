"""VR-GCN's preprocessing: the first layer's aggregation P X is computed once, and dropout then applies to P X."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.ops.pattern import regular
from graphnas.sampling.block import SUM, Block, Norm
from graphnas.sampling.field import Field, as_rows
from graphnas.sampling.neighbourhoods import Neighbourhoods
from graphnas.sampling.streaming import streamed_field

DENSE_SHARE = 0.25
"""Aggregated features with more non-zeros than this are stored dense."""


class AggregatedBlock(Block):
    """Its targets' aggregates are already the last rows of its input."""

    def __init__(self, num_targets: int, num_sources: int, placement: ops.Placement) -> None:
        pattern = regular(np.arange(num_sources - num_targets, num_sources)[:, None], num_sources)
        super().__init__(pattern, np.zeros(num_sources, np.float32), None, placement)

    def propagate(self, x: ops.Rows, norm: Norm, weight: Tensor | None = None) -> Tensor:
        if len(x) == self.num_targets and weight is not None:
            return ops.linear(x, weight)
        return self.multiply(self.matrix(SUM), x, weight)


class Preprocessed:
    """`graph` has P X for features. A field of it with one hop less is `completed` to one for the whole network."""

    def __init__(self, graph: Graph, norm: Norm) -> None:
        self._original, self._norm = graph, norm
        self.graph = Graph(aggregate_features(graph, norm), graph.adjacency)

    def completed(self, field: Field) -> Field:
        targets = len(field.nodes)
        if not self._norm.loops:  # such a layer also reads each node's own features, which it expects first
            parts = [graph.features[field.nodes] for graph in (self._original, self.graph)]
            stacked = sp.vstack(parts, "csr") if sp.issparse(parts[1]) else np.concatenate(list(map(_dense, parts)))
            field = replace(field, nodes=np.tile(field.nodes, 2), features=as_rows(stacked, field.placement))
        return replace(field, blocks=[*field.blocks, AggregatedBlock(targets, len(field.nodes), field.placement)])


def aggregate_features(graph: Graph, norm: Norm) -> np.ndarray | sp.csr_array:
    nodes, cpu = np.arange(graph.num_nodes), ops.Placement()
    if isinstance(graph.features, np.ndarray):
        field = streamed_field(graph, nodes, 1, cpu)
        return field.blocks[0].propagate(field.features, norm).numpy()
    rows = Neighbourhoods(graph, cpu).rows(nodes, norm)
    product = sp.csr_array((rows.values, rows.pattern.indices, rows.pattern.indptr), rows.shape) @ graph.features
    return product.toarray() if product.nnz > DENSE_SHARE * np.prod(product.shape) else product


def _dense(rows: np.ndarray | sp.csr_array) -> np.ndarray:
    return rows if isinstance(rows, np.ndarray) else rows.toarray()
