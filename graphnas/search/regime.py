"""Whether a search trains its children exactly or by sampling. It is settled once, so that they are compared alike."""

from collections.abc import Mapping
from typing import Any

from graphnas.data.graph import Graph, Task
from graphnas.spaces.descriptions import parse
from graphnas.training import cost, device
from graphnas.training.settings import TrainSettings

TYPICAL_CHILD = "first_order,gat,sum,concat,8,32,elu,first_order,gat,sum,avg,1,8,identity"
MACHINE_SHARE, LEAST_BYTES, GRAPH_COPIES = 0.1, 2 * 2**30, 3


def settle(settings: TrainSettings, task: Task, earlier: Mapping[str, Any]) -> TrainSettings:
    """Replace `auto` by the choice among the folder's `earlier` settings, or else by the one that the graph calls for.

    A graph is large if a typical child's exact training would take more than the allowance. Its children are then
    sampled, and held to the allowance, which leaves room for the other workers and for the user's other work.
    """
    if "estimator" in earlier:
        kept = {"memory_limit": settings.memory_limit or earlier.get("memory_limit")}
        if settings.estimator == "auto":
            kept |= {"estimator": earlier["estimator"], "preprocess": settings.preprocess or earlier.get("preprocess")}
        return settings.model_copy(update=kept)
    exact, limit = settings.model_copy(update={"estimator": "exact"}), allowance(settings, task.graph)
    if settings.estimator == "exact" or cost.estimate(parse(TYPICAL_CHILD), task, exact).bytes <= limit:
        return exact if settings.estimator == "auto" else settings
    return settings.model_copy(update={"memory_limit": limit} | (cost.SAMPLED if settings.estimator == "auto" else {}))


def allowance(settings: TrainSettings, graph: Graph) -> int:
    """The bytes for one of several trainings that share a machine. A GPU runs one at a time."""
    total = device.memory_limit(settings)
    if settings.memory_limit or device.placement(settings).device.type != "cpu":
        return total
    graph_bytes = 4 * graph.num_nodes * cost.floats_per_row(graph) + 8 * graph.adjacency.nnz
    return min(total, int(max(MACHINE_SHARE * total, LEAST_BYTES, GRAPH_COPIES * graph_bytes)))


def describe(settings: TrainSettings) -> str:
    text = f"Estimator: {settings.estimator}{'+pp' if settings.preprocess else ''}"
    if settings.estimator != "exact":
        text += f", fan-out {settings.fanout}"
    if settings.preprocess:
        text += ". Preprocessing applies only where the first layer aggregates the features linearly"
    if settings.memory_limit:
        text += f". Children that need over {settings.memory_limit / 1e9:.2g} GB are skipped; --memory sets that limit"
    return text + "."
