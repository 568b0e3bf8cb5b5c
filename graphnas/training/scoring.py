"""Using a trained network. Test labels enter here, after every choice has been made."""

import math

import numpy as np
import torch
from torch import Tensor

from graphnas.data.graph import Graph, Labelled, Task
from graphnas.nn.network import Network
from graphnas.training import device
from graphnas.training.batch import exact_batch
from graphnas.training.feed import Feed
from graphnas.training.loop import fit
from graphnas.training.metrics import score
from graphnas.training.outcome import Outcome
from graphnas.training.plan import BATCH_SIZE, make_plan
from graphnas.training.recipe import Recipe
from graphnas.training.settings import Metric, TrainSettings


def logits(network: Network, graph: Graph, nodes: np.ndarray, settings: TrainSettings) -> Tensor:
    """The exact logits of distinct nodes, without dropout."""
    return exact_batch(network, graph, nodes, device.placement(settings)).logits(network)


def estimated_logits(network: Network, task: Task, settings: TrainSettings, seed: int = 0) -> Tensor:
    """Every node's logits from the settings' estimator, in mini-batches and without dropout.

    CV first sweeps the graph once for each sampled layer, which fills its histories and makes the result exact.
    """
    plan = make_plan(network, task, settings)
    feed = Feed(network, task, device.placement(settings), plan, seed)
    nodes = np.arange(task.graph.num_nodes)
    batches = np.array_split(nodes, math.ceil(len(nodes) / (plan.batch_size or BATCH_SIZE)))
    for _ in range(feed.sampler.hops + 1 if plan.keeps_history else 1):
        parts = [feed.sampled(batch).logits(network) for batch in batches]
    return torch.cat(parts)


def with_test_scores(outcome: Outcome, out: Tensor, test: Labelled, metric: Metric) -> Outcome:
    """`out` holds the test nodes' logits."""
    scores = {"test_acc": score("accuracy", out, test.labels), "test_score": score(metric, out, test.labels)}
    return outcome.model_copy(update=scores)


def train_and_test(recipe: Recipe, task: Task, test: Labelled, settings: TrainSettings, seed: int) -> Outcome:
    fitted = fit(recipe, task, settings, seed)
    if fitted.network is None:
        return fitted.outcome
    out = logits(fitted.network, task.graph, test.nodes, settings)
    return with_test_scores(fitted.outcome, out, test, settings.metric)
