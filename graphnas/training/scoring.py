"""Using a trained network. Test labels enter here, after every choice has been made."""

import numpy as np
from torch import Tensor

from graphnas.data.graph import Graph, Labelled, Task
from graphnas.nn.network import Network
from graphnas.training import device
from graphnas.training.batch import exact_batch
from graphnas.training.loop import Fit, fit
from graphnas.training.metrics import score
from graphnas.training.outcome import Outcome
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings


def logits(network: Network, graph: Graph, nodes: np.ndarray, settings: TrainSettings) -> Tensor:
    """The exact logits of distinct nodes, without dropout."""
    return exact_batch(network, graph, nodes, device.placement(settings)).logits(network)


def with_test_scores(fitted: Fit, graph: Graph, test: Labelled, settings: TrainSettings) -> Outcome:
    if fitted.network is None or not len(test.nodes):
        return fitted.outcome
    out = logits(fitted.network, graph, test.nodes, settings)
    scores = {"test_acc": score("accuracy", out, test.labels), "test_score": score(settings.metric, out, test.labels)}
    return fitted.outcome.model_copy(update=scores)


def train_and_test(recipe: Recipe, task: Task, test: Labelled, settings: TrainSettings, seed: int) -> Outcome:
    return with_test_scores(fit(recipe, task, settings, seed), task.graph, test, settings)
