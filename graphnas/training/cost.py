"""What a training will cost, from shapes alone. It is rough, but the same on every machine and in every run."""

import math
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
import torch

from graphnas.data.graph import Graph, Labelled, Task
from graphnas.nn.network import Network
from graphnas.sampling import streaming
from graphnas.sampling.block import SPARSE_COST, Norm
from graphnas.sampling.field import count_edges, receptive_nodes
from graphnas.training import device
from graphnas.training.plan import Plan, field_sizes, make_plan
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings

# A nominal core, in seconds.
_MULTIPLY_ADD, _STREAMED_FLOAT, _EDGE_HEAD, _TENSOR_OVERHEAD, _DRAWN_BLOCK = 2.5e-11, 8e-10, 1e-8, 1e-4, 5e-4
_BLOCK_FLOATS = 8
"""What a block that is kept holds for each edge."""

SAMPLED = {"estimator": "cvd", "preprocess": True}
"""The settings that `auto` turns to when exact training does not fit."""


@dataclass(frozen=True)
class Cost:
    """`bytes` leaves out the graph itself."""

    seconds_per_epoch: float
    bytes: int
    plan: Plan


class Reach(NamedTuple):
    """The size of a field: rows of features, rows of hidden layers, and edges of its widest block."""

    inputs: float
    hidden: float
    edges: float


class Pass(NamedTuple):
    """One forward pass. `floats` counts all of its layers' outputs, and `widest` the largest of them."""

    seconds: float
    floats: float
    widest: float
    edge_floats: float


_reaches: WeakKeyDictionary[Task, dict[tuple[int, bool], Reach]] = WeakKeyDictionary()


def estimate(recipe: Recipe, task: Task, settings: TrainSettings) -> Cost:
    """The cost of the plan that the settings lead to. This is where `auto` is decided."""
    with torch.device("meta"), torch.random.fork_rng([]):
        network = recipe.build(task.graph.num_features, task.num_classes)
    cost = _cost(network, task, make_plan(network, task, settings, recipe.epochs, recipe.patience))
    if settings.estimator == "auto" and cost.bytes > device.memory_limit(settings) and not network.needs_whole_graph:
        return estimate(recipe, task, settings.model_copy(update=SAMPLED))
    return cost


def _cost(network: Network, task: Task, plan: Plan) -> Cost:
    weights = [weight.numel() for weight in network.parameters()]
    step_seconds, step_floats, step_held = _step(network, task, plan)
    val_seconds, val_floats, val_held = _validation(network, task, plan)
    step_seconds += sum(weights) * _STREAMED_FLOAT + len(weights) * _TENSOR_OVERHEAD * network.passes
    floats = 5 * sum(weights) + step_held + val_held + max(step_floats, val_floats)
    if plan.preprocessed:
        floats += (
            task.graph.num_nodes * floats_per_row(task.graph, plan.preprocessed) * (1 if plan.preprocessed.loops else 3)
        )
    return Cost(plan.steps * step_seconds + val_seconds, 4 * int(floats), plan)


def _step(network: Network, task: Task, plan: Plan) -> tuple[float, float, float]:
    """The seconds of a training step, the floats that it takes, and the floats that are held between steps."""
    graph, passes = task.graph, network.passes + (plan.estimator == "cvd")
    reach = _drawn_reach(network, task, plan) if plan.batch_size else _reach(network, task, task.train, plan)
    forward = _forward(network, graph, reach, plan)
    seconds, floats = 3 * passes * forward.seconds, 3 * passes * (forward.floats + forward.edge_floats)
    features = reach.inputs * floats_per_row(graph, plan.preprocessed)
    floats += features * (2 if sp.issparse(graph.features) else network.passes)  # after dropout
    field = features + reach.edges * _BLOCK_FLOATS
    if not plan.batch_size:
        return seconds, floats, field
    remembered = _history_width(network, graph, plan)
    degree = _edges_per_node(graph)
    all_edges = reach.edges * degree / min(plan.fanout, degree) if remembered else 0
    seconds += network.hops * _DRAWN_BLOCK + features * _STREAMED_FLOAT
    seconds += all_edges * remembered * SPARSE_COST * _MULTIPLY_ADD
    floats += field + 2 * all_edges + 3 * passes * reach.hidden * remembered
    return seconds, floats, graph.num_nodes * remembered


def _validation(network: Network, task: Task, plan: Plan) -> tuple[float, float, float]:
    """As `_step`, for a validation pass."""
    graph, reach = task.graph, _reach(network, task, task.val, plan)
    if reach.edges <= streaming.KEPT_EDGES or network.needs_whole_graph:
        forward = _forward(network, graph, reach, plan)
        held = reach.inputs * floats_per_row(graph, plan.preprocessed) + reach.edges * _BLOCK_FLOATS
        return forward.seconds, 2 * (forward.floats + forward.edge_floats), held
    forward = _forward(network, graph, Reach(graph.num_nodes, graph.num_nodes, reach.edges), plan)
    # Without gradients, only the last few outputs stay alive.
    return forward.seconds, min(forward.floats + forward.widest, 6 * forward.widest) + 4 * streaming.SLICE_FLOATS, 0


def _reach(network: Network, task: Task, part: Labelled, plan: Plan) -> Reach:
    graph, hops = task.graph, network.hops - bool(plan.preprocessed)
    if network.needs_whole_graph or (network.trains_on_all_nodes and part is task.train):
        return Reach(graph.num_nodes, graph.num_nodes, graph.adjacency.nnz + graph.num_nodes)
    known, key = _reaches.setdefault(task, {}), (hops, part is task.train)
    if key not in known:
        nodes, sizes = receptive_nodes(graph, part.nodes, hops)
        hidden = nodes[: sizes[max(hops - 1, 0)]]
        known[key] = Reach(len(nodes), len(hidden), int(count_edges(graph, hidden).sum()) if hops else 0)
    return known[key]._replace(hidden=known[key].inputs) if plan.preprocessed else known[key]


def _drawn_reach(network: Network, task: Task, plan: Plan) -> Reach:
    graph, hops = task.graph, network.hops - bool(plan.preprocessed)
    fanout = math.inf if plan.estimator == "exact" else plan.fanout
    outputs = len(task.train.nodes) // plan.steps + (plan.batch_size or 0) * network.trains_on_all_nodes
    sizes = field_sizes(graph, outputs, hops, fanout)
    edges = sizes[-2] * min(fanout, _edges_per_node(graph)) if hops else 0
    return Reach(sizes[-1], sizes[max(network.hops - 1, 0)], edges)


def _history_width(network: Network, graph: Graph, plan: Plan) -> int:
    """The columns of all histories together."""
    if not plan.keeps_history:
        return 0
    layers = [module for module in network.modules() if isinstance(getattr(module, "norm", None), Norm)]
    shapes = [layer.get_parameter("weight").shape for layer in layers[bool(plan.preprocessed) :]]
    is_sparse = sp.issparse(graph.features)
    width = sum(outputs if is_sparse and inputs == graph.num_features else inputs for inputs, outputs in shapes)
    width += sum(getattr(module, "propagated", 0) for module in network.modules())
    return width * (network.passes if plan.estimator == "cv" else 1)


def floats_per_row(graph: Graph, preprocessed: Norm | None = None) -> float:
    """The floats of a row of features, where a sparse entry counts for two."""
    if isinstance(graph.features, np.ndarray):
        return graph.num_features
    merged = _edges_per_node(graph) if preprocessed else 1
    return 2 * min(merged * graph.features.nnz / graph.num_nodes, graph.num_features)


def _edges_per_node(graph: Graph) -> float:
    return graph.adjacency.nnz / graph.num_nodes + 1


def _forward(network: Network, graph: Graph, reach: Reach, plan: Plan) -> Pass:
    """Takes every weight matrix to make one output that is aggregated once.

    A module may state `uses`, how often it runs for each node, `edge_heads`, its numbers for each edge, and
    `propagated`, the columns that it aggregates without a weight matrix.
    """
    seconds, edge_floats, propagated, outputs = 0.0, 0.0, 0.0, [0.0]
    first_work = floats_per_row(graph, plan.preprocessed) * (SPARSE_COST / 2 if sp.issparse(graph.features) else 1)
    for module in network.modules():
        for weight in module.parameters(recurse=False):
            if weight.dim() >= 2:
                width = weight.numel() // len(weight) * getattr(module, "uses", 1)
                is_first = len(weight) == graph.num_features
                rows, work = (reach.inputs, first_work) if is_first else (reach.hidden, len(weight))
                seconds += width * ((rows * work + SPARSE_COST * reach.edges) * _MULTIPLY_ADD + rows * _STREAMED_FLOAT)
                outputs.append(rows * width if weight.dim() == 2 else 0)
        if heads := getattr(module, "edge_heads", 0):
            seconds += reach.edges * max(heads, 4) * _EDGE_HEAD
            edge_floats += reach.edges * (2 * heads + 4)
        if width := getattr(module, "propagated", 0):
            seconds += width * (SPARSE_COST * reach.edges * _MULTIPLY_ADD + reach.hidden * _STREAMED_FLOAT)
            propagated += reach.hidden * width
    return Pass(seconds, sum(outputs) + propagated, max(outputs), edge_floats)
