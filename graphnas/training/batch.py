"""Some nodes, with the field from which a network computes their logits."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Graph
from graphnas.nn.network import Network
from graphnas.sampling.field import Field, exact_field, whole_field
from graphnas.sampling.streaming import is_streamed, streamed_field


@dataclass(frozen=True, eq=False)
class Batch:
    """`rows` are the nodes' places in the field's level 0, or None if they are all of it."""

    field: Field
    rows: Tensor | None = None

    def pick(self, logits: Tensor) -> Tensor:
        return logits if self.rows is None else logits.index_select(0, self.rows)

    @torch.no_grad()
    def logits(self, network: Network) -> Tensor:
        """The nodes' logits, without dropout."""
        network.eval()
        return self.pick(network(self.field))


def exact_batch(network: Network, graph: Graph, nodes: np.ndarray, at: ops.Placement) -> Batch:
    return batch_within(network.hops, network, graph, nodes, at, training=False)


def batch_within(
    hops: int, network: Network, graph: Graph, nodes: np.ndarray, at: ops.Placement, training: bool
) -> Batch:
    """An exact batch whose field has `hops` blocks. Unless it is for training, a large one is streamed."""
    if network.needs_whole_graph or (training and network.trains_on_all_nodes):
        field = whole_field(graph, hops, at)
    elif not training and is_streamed(graph, nodes, hops):
        field = streamed_field(graph, nodes, hops, at)
    else:
        return Batch(exact_field(graph, nodes, hops, at))
    return Batch(field, torch.from_numpy(nodes).to(at.device))
