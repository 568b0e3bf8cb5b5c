"""Exact inference on a large graph: layer by layer, with the edges listed a slice at a time and never kept."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.sampling.block import Block, Norm
from graphnas.sampling.field import Field, as_rows, count_edges, receptive_nodes, whole_field
from graphnas.sampling.neighbourhoods import LocalBlock, Neighbourhoods

KEPT_EDGES = 2**20
"""A field with more edges than this in a block is streamed."""
SLICE_FLOATS = 2**23
"""A slice's edges times the width of their sources' rows."""
_NARROWEST, _WIDEST = 32, 2048


class StreamedBlock(Block):
    """Has a row for every node, in the graph's order, but fills in only the `wanted` ones. It serves no gradients."""

    def __init__(self, around: Neighbourhoods, wanted: np.ndarray) -> None:
        self._around, self._wanted = around, wanted
        self.num_targets, self.placement = around.graph.num_nodes, around.placement

    def propagate(self, x: ops.Rows, norm: Norm, weight: Tensor | None = None) -> Tensor:
        if weight is not None and (not isinstance(x, Tensor) or weight.shape[1] < len(weight)):
            x, weight = ops.linear(x, weight), None
        assert isinstance(x, Tensor)
        x = x.contiguous()

        def product(targets: np.ndarray) -> Tensor:
            out = self._around.rows(targets, norm) @ x
            return out if weight is None else ops.linear(out, weight)

        return self._fill(product, x.shape[1] if weight is None else weight.shape[1])

    def by_parts(self, function: Callable[[Any, Block], Tensor], x: ops.Rows) -> Tensor:
        def part(targets: np.ndarray) -> Tensor:
            block = LocalBlock(self._around, self._around.all_edges(targets))
            return function(_take_rows(x, block.nodes), block)

        return self._fill(part, int(np.prod(x.shape[1:])))

    def _fill(self, compute: Callable[[np.ndarray], Tensor], width: int) -> Tensor:
        out = None
        for targets in self._around.slices(self._wanted, SLICE_FLOATS // min(max(width, _NARROWEST), _WIDEST)):
            part = compute(targets)
            if out is None:
                out = part.new_zeros(self.num_targets, *part.shape[1:])
            out.index_copy_(0, torch.from_numpy(targets).to(out.device), part)
        assert out is not None
        return out

    @cached_property
    def _whole(self) -> Block:
        return whole_field(self._around.graph, 1, self.placement).blocks[0]

    def __getattr__(self, name: str) -> Any:
        """A layer that reaches for the edges outside `by_parts` gets them all."""
        return getattr(self._whole, name)


def is_streamed(graph: Graph, outputs: np.ndarray, hops: int) -> bool:
    if not hops or graph.adjacency.nnz + graph.num_nodes <= KEPT_EDGES:
        return False
    return bool(count_edges(graph, receptive_nodes(graph, outputs, hops - 1)[0]).sum() > KEPT_EDGES)


def streamed_field(graph: Graph, outputs: np.ndarray, hops: int, placement: ops.Placement) -> Field:
    """Every node at every level, of which the rows of `outputs` come out right. It shares the graph's features."""
    (nodes, sizes), around = receptive_nodes(graph, outputs, max(hops - 1, 0)), Neighbourhoods(graph, placement)
    by_size = {size: StreamedBlock(around, np.sort(nodes[:size])) for size in set(sizes)}
    blocks = [by_size[size] for size in sizes[:hops]]
    return Field(graph, np.arange(graph.num_nodes), as_rows(graph.features, placement), blocks, placement)


def _take_rows(x: ops.Rows, rows: np.ndarray) -> ops.Rows:
    if isinstance(x, Tensor):
        return x.index_select(0, torch.from_numpy(rows).to(x.device))
    return as_rows(sp.csr_array((x.values, x.pattern.indices, x.pattern.indptr), x.shape)[rows], x.placement)
