"""What a training will cost, from shapes alone. It is rough, but the same on every machine and in every run."""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
import torch

from graphnas.data.graph import Graph, Labelled, Task
from graphnas.nn.network import Network
from graphnas.sampling.block import SPARSE_COST
from graphnas.sampling.field import receptive_nodes
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings

# A nominal core, in seconds.
_MULTIPLY_ADD, _STREAMED_FLOAT, _EDGE_HEAD, _TENSOR_OVERHEAD = 2.5e-11, 8e-10, 1e-8, 1e-4


@dataclass(frozen=True)
class Cost:
    seconds_per_epoch: float
    bytes: int


class Reach(NamedTuple):
    """The size of a field: rows of features, rows of hidden layers, and edges of its widest block."""

    inputs: int
    hidden: int
    edges: int


_reaches: WeakKeyDictionary[Task, dict[tuple[int, bool], Reach]] = WeakKeyDictionary()


def estimate(recipe: Recipe, task: Task, settings: TrainSettings) -> Cost:
    with torch.device("meta"), torch.random.fork_rng([]):
        network = recipe.build(task.graph.num_features, task.num_classes)
    whole = Reach(*[task.graph.num_nodes] * 2, task.graph.adjacency.nnz + task.graph.num_nodes)
    train = (
        whole if network.needs_whole_graph or network.trains_on_all_nodes else _reach(task, task.train, network.hops)
    )
    val = whole if network.needs_whole_graph else _reach(task, task.val, network.hops)
    (train_seconds, train_floats), (val_seconds, val_floats) = (_forward(network, task.graph, r) for r in (train, val))
    weights = [weight.numel() for weight in network.parameters()]
    seconds = 3 * network.passes * train_seconds + val_seconds
    seconds += sum(weights) * _STREAMED_FLOAT + len(weights) * _TENSOR_OVERHEAD * network.passes
    held = sum(reach.inputs * _stored_per_row(task.graph) + reach.edges * 8 for reach in (train, val))
    floats = 5 * sum(weights) + held + max(3 * network.passes * train_floats, 2 * val_floats)
    return Cost(seconds, 4 * int(floats))


def _reach(task: Task, part: Labelled, hops: int) -> Reach:
    known, key = _reaches.setdefault(task, {}), (hops, part is task.train)
    if key not in known:
        nodes, sizes = receptive_nodes(task.graph, part.nodes, hops)
        hidden = nodes[: sizes[max(hops - 1, 0)]]
        edges = (np.diff(task.graph.adjacency.indptr)[hidden] + 1).sum() if hops else 0
        known[key] = Reach(len(nodes), len(hidden), int(edges))
    return known[key]


def _stored_per_row(graph: Graph) -> float:
    return 6 * graph.features.nnz / graph.num_nodes if sp.issparse(graph.features) else 2 * graph.num_features


def _forward(network: Network, graph: Graph, reach: Reach) -> tuple[float, float]:
    """The seconds and floats of one pass, taking every weight matrix to make one output that is aggregated once.

    A module may state `uses`, how often it runs for each node, and `edge_heads`, its numbers for each edge.
    """
    seconds = floats = 0.0
    for module in network.modules():
        for weight in module.parameters(recurse=False):
            if weight.dim() < 2:
                continue
            inputs, outputs = len(weight), weight.numel() // len(weight) * getattr(module, "uses", 1)
            rows, work = reach.hidden, float(inputs)
            if inputs == graph.num_features:
                rows = reach.inputs
                work = SPARSE_COST * graph.features.nnz / graph.num_nodes if sp.issparse(graph.features) else work
            seconds += outputs * ((rows * work + SPARSE_COST * reach.edges) * _MULTIPLY_ADD + rows * _STREAMED_FLOAT)
            floats += rows * outputs
        if heads := getattr(module, "edge_heads", 0):
            seconds += reach.edges * max(heads, 4) * _EDGE_HEAD
            floats += reach.edges * (2 * heads + 4)
    return seconds, floats
