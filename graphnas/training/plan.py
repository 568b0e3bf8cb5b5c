"""How one network is to be trained on one task, with nothing left to a default."""

import math
from dataclasses import dataclass

from graphnas.data.graph import Graph, Task
from graphnas.errors import InputError
from graphnas.nn.network import Network, Stack
from graphnas.sampling.block import Norm
from graphnas.training.settings import Estimator, TrainSettings

BATCH_SIZE = 1000
ROWS_PER_NODE = 32
"""The default batch grows until an epoch's fields hold no more rows than this for each node of the graph."""
FEWEST_EPOCHS, LEAST_PATIENCE = 10, 3


@dataclass(frozen=True)
class Plan:
    """With no `batch_size`, every step takes the same field. `preprocessed` is the aggregation that is done once."""

    epochs: int
    patience: int
    estimator: Estimator = "exact"
    fanout: int = 2
    batch_size: int | None = None
    steps: int = 1
    preprocessed: Norm | None = None

    @property
    def name(self) -> str:
        return self.estimator + ("+pp" if self.preprocessed else "")

    @property
    def keeps_history(self) -> bool:
        return self.estimator in ("cv", "cvd")

    def __str__(self) -> str:
        fanout = "" if self.estimator == "exact" else f", fan-out {self.fanout}"
        return self.name + fanout + (f", batches of up to {self.batch_size}" if self.batch_size else "")


def make_plan(network: Network, task: Task, settings: TrainSettings, epochs: int = 1, patience: int = 0) -> Plan:
    """The plan for the settings' estimator, with `auto` taken as exact. `epochs` and `patience` are the recipe's."""
    estimator, labelled = "exact" if settings.estimator == "auto" else settings.estimator, len(task.train.nodes)
    norm, batch_size = first_aggregation(network) if settings.preprocess else None, settings.batch_size
    if network.needs_whole_graph and (estimator != "exact" or batch_size):
        raise InputError("this model reads the whole graph in every pass, so it trains only exactly and in one batch")
    if estimator == "exact" and (batch_size or 0) >= labelled and not network.trains_on_all_nodes:
        batch_size = None
    elif estimator != "exact" and not batch_size:
        batch_size, hops, most = BATCH_SIZE, network.hops - bool(norm), ROWS_PER_NODE * task.graph.num_nodes
        while batch_size < labelled * min(1, sum(field_sizes(task.graph, batch_size, hops, settings.fanout)) / most):
            batch_size *= 2  # the fields of a deep network overlap, so larger batches repeat less work
    steps = math.ceil(labelled / batch_size) if batch_size else 1
    epochs = settings.epochs or _in_epochs(epochs, steps, FEWEST_EPOCHS)
    patience = _in_epochs(patience, steps, LEAST_PATIENCE) if settings.patience is None else settings.patience
    return Plan(epochs, patience, estimator, settings.fanout, batch_size, steps, norm)


def first_aggregation(network: Network) -> Norm | None:
    """The coefficients of the first layer, if it aggregates the features themselves, linearly."""
    modules = network.layers[0].modules() if isinstance(network, Stack) else ()
    return next((norm for module in modules if isinstance(norm := getattr(module, "norm", None), Norm)), None)


def field_sizes(graph: Graph, outputs: int, hops: int, fanout: float) -> list[float]:
    """The rows to expect at each level of a sampled field, were the edges spread at random."""
    nodes = graph.num_nodes
    sizes, drawn = [float(min(outputs, nodes))], min(fanout, graph.adjacency.nnz / nodes)
    for _ in range(hops):
        sizes.append(nodes - (nodes - sizes[-1]) * math.exp(-sizes[-1] * drawn / nodes))
    return sizes


def _in_epochs(full_batch_epochs: int, steps: int, least: int) -> int:
    """A recipe counts epochs of one step, so epochs of many steps can be fewer."""
    return min(full_batch_epochs, max(least, math.ceil(full_batch_epochs / steps)))
