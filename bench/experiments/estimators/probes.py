"""Measurements on a trained model whose weights and histories are then frozen."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bench.cases import Case, Need
from bench.experiments.estimators.names import estimator_settings
from bench.experiments.estimators.variance import Layer, measured_variances, predicted_variances
from graphnas.data.graph import Labelled, Task
from graphnas.nn.network import Network, Stack
from graphnas.sampling.field import whole_field
from graphnas.training import cost, device
from graphnas.training.feed import Feed
from graphnas.training.loop import Trainer, seeded
from graphnas.training.metrics import score
from graphnas.training.plan import BATCH_SIZE, make_plan
from graphnas.training.recipe import Recipe
from graphnas.training.scoring import estimated_logits
from graphnas.training.settings import TrainSettings

WITHOUT_HISTORY = ("exact+pp", "ns", "ns+pp", "is+pp")
AT_TEST_TIME = ("ns", "ns+pp", "cv", "cv+pp")


@dataclass(frozen=True, kw_only=True)
class Probe(Case):
    """A model trained with CV gives the gradients of the estimators without history too, and one trained with CVD gives
    the variances and the test-time accuracies. The model is that of the last epoch.
    """

    draws: int

    def identity(self) -> dict[str, Any]:
        fields = super().identity()
        return fields | {"options": fields["options"] | {"draws": self.draws}}

    def need(self, description: str) -> Need:
        training = super().need(description)
        gradients = 6 * self.draws / (self.settings.epochs or self.recipe(description).epochs)
        return training._replace(seconds=training.seconds * (1 + gradients))

    def command(self, description: str) -> str:
        return ""

    def train(self, recipe: Recipe, task: Task, test: Labelled, seed: int, observer: object = None) -> dict[str, Any]:
        start, at = time.perf_counter(), device.placement(self.settings)
        plan, is_cvd = cost.estimate(recipe, task, self.settings).plan, self.settings.estimator == "cvd"
        with seeded(seed, at):
            trainer = Trainer(recipe, task, at, plan)
            for _ in range(plan.epochs):
                trainer.train()
            figures = dict(self._gradient_errors(trainer, recipe, () if is_cvd else WITHOUT_HISTORY))
            if is_cvd:
                figures |= self._variances(trainer, recipe.dropout, seed)
                figures |= self._test_accuracies(trainer.network, task, test, seed)
        return {
            "val_acc": score("accuracy", trainer.validate()[1], task.val.labels),
            "test_acc": float(self.hits(trainer.network, task, test).mean()),
            "test_nodes": len(test.nodes),
            "epochs": plan.epochs,
            "seconds": time.perf_counter() - start,
            "figures": figures,
        }

    def _settings_of(self, method: str) -> TrainSettings:
        return self.settings.model_copy(update=estimator_settings(method))

    def _gradient_errors(
        self, trainer: Trainer, recipe: Recipe, others: tuple[str, ...]
    ) -> Iterator[tuple[str, float]]:
        """Bias and deviation of the first layer's gradient, over the mean size of the exact one.

        Each estimator is held against the exact model with the same order of dropout. With dropout, Exact's own bias
        shows how much is the noise of finitely many draws.
        """
        task, at = trainer.task, device.placement(self.settings)

        def moments(method: str) -> tuple[Tensor, Tensor]:
            plan = make_plan(trainer.network, task, self._settings_of(method))
            feed = (
                trainer.feed if method == self.method else Feed(trainer.network, task, at, plan, torch.initial_seed())
            )
            is_random = recipe.dropout or plan.estimator != "exact"
            return _moments(_gradient_drawer(trainer, feed), self.draws if is_random else 2)

        exact = {"exact+pp": moments("exact+pp")[0]} | ({"exact": moments("exact")[0]} if others else {})
        for method in (*others, self.method):
            (mean, deviation), reference = moments(method), exact["exact+pp" if method.endswith("+pp") else "exact"]
            size = reference.abs().mean()
            yield f"bias {method}", float((mean - reference).abs().mean() / size)
            yield f"deviation {method}", float(deviation.mean() / size)

    def _variances(self, trainer: Trainer, dropout: float, seed: int) -> dict[str, float]:
        network, graph = trainer.network, trainer.task.graph
        assert isinstance(network, Stack)
        field = whole_field(graph, 1, device.placement(self.settings))
        with torch.no_grad():
            means = network.layers[0](field.features, field.blocks[0]).cpu().numpy()
        history = trainer.feed.sampler.histories[0][0].cpu().numpy()
        layer = Layer(graph, trainer.task.train.nodes[:BATCH_SIZE], self.settings.fanout, means, history)
        predicted = predicted_variances(layer, means**2 * dropout / (1 - dropout))
        measured = measured_variances(layer, dropout, self.draws, np.random.default_rng(seed))
        return {f"predicted {k}": v for k, v in predicted.items()} | {f"measured {k}": v for k, v in measured.items()}

    def _test_accuracies(self, network: Network, task: Task, test: Labelled, seed: int) -> dict[str, float]:
        found = {name: estimated_logits(network, task, self._settings_of(name), seed) for name in AT_TEST_TIME}
        return {f"test {name}": score("accuracy", out[test.nodes], test.labels) for name, out in found.items()}


def _gradient_drawer(trainer: Trainer, feed: Feed) -> Callable[[], Tensor]:
    """Draws the first layer's gradient on one fixed batch, and leaves the histories as they were."""
    train, weight = trainer.task.train, next(trainer.network.parameters())
    labels = torch.from_numpy(train.labels[:BATCH_SIZE]).to(weight.device)
    frozen = [(history, history.clone()) for level in feed.sampler.histories for history in level]

    def draw() -> Tensor:
        loss = trainer.loss(feed.for_training(train.nodes[:BATCH_SIZE]), labels)
        for history, saved in frozen:
            history.copy_(saved)
        return torch.autograd.grad(loss, weight)[0].double()

    return draw


def _moments(draw: Callable[[], Tensor], count: int) -> tuple[Tensor, Tensor]:
    """Each coordinate's mean and standard deviation."""
    total = draw()
    squares = total**2
    for _ in range(count - 1):
        sample = draw()
        total += sample
        squares += sample**2
    return total / count, ((squares - total**2 / count).clamp(min=0) / (count - 1)).sqrt()
