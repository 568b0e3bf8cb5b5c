"""Trainings that record their progress, and the model with dropout after the averaging."""

import time
from dataclasses import replace
from typing import Any

import psutil
import scipy.sparse as sp
from torch import Tensor

from bench.cases import Case
from bench.experiments.estimators.names import NO_DROPOUT
from graphnas import ops
from graphnas.data.graph import Labelled, Task
from graphnas.nn.network import Network, Stack
from graphnas.nn.operations import Convolution
from graphnas.sampling.block import GCN, Block
from graphnas.spaces.macro import MacroRecipe
from graphnas.training.loop import Epoch, Observer, fit
from graphnas.training.process import release_memory
from graphnas.training.recipe import Recipe, split_description


class Curve(Case):
    """`seconds` count from the start, preprocessing included. `peak_bytes` is what the training adds to its worker."""

    def command_words(self, description: str) -> list[str]:
        settings = self.settings
        words = [*super().command_words(description), "--estimator", settings.estimator]
        words += ["--batch-size", str(settings.batch_size)] if settings.batch_size else []
        return words + ["--preprocess"] * settings.preprocess

    def train(
        self, recipe: Recipe, task: Task, test: Labelled, seed: int, observer: Observer | None = None
    ) -> dict[str, Any]:
        self._warm_up(recipe, task)
        process, epochs, seconds, sizes = psutil.Process(), [], [], [0]
        before, start = process.memory_info().rss, time.perf_counter()

        def note(epoch: Epoch, _: Network) -> None:
            epochs.append(epoch)
            seconds.append(round(time.perf_counter() - start, 3))
            sizes.append(process.memory_info().rss - before)  # a worker keeps what it frees, so this is a peak

        fields = super().train(recipe, task, test, seed, note)
        if self.variant == NO_DROPOUT:
            return fields | {"series": {"train_loss": [float(f"{epoch.train_loss:.4g}") for epoch in epochs]}}
        series = {"val_acc": [round(epoch.val_acc, 4) for epoch in epochs], "seconds": seconds}
        return fields | {"series": series, "figures": {"peak_bytes": max(sizes)}}

    def _warm_up(self, recipe: Recipe, task: Task) -> None:
        """Load the kernels, which would otherwise count against whichever training came first."""
        few = Labelled(task.train.nodes[:8], task.train.labels[:8])
        fit(recipe, replace(task, train=few, val=few), self.settings.model_copy(update={"epochs": 1}), 0)
        release_memory()


class DropoutLastLayer(Convolution):
    """activation(dropout(P x) W + bias), for dense x."""

    def __init__(self, inputs: int, outputs: int, activation: str, dropout: float) -> None:
        super().__init__(inputs, outputs, GCN, activation)
        self.dropout = dropout

    def forward(self, x: ops.Rows, block: Block) -> Tensor:  # type: ignore[override]
        averaged = ops.dropout(block.propagate(x, self.norm), self.dropout, self.training)
        return ops.activate(ops.linear(averaged, self.weight), self.activation, self.bias)


class DropoutLastRecipe(MacroRecipe):
    def build(self, features: int, classes: int) -> Network:
        first, last = self.layers
        shapes = (features, first.width, first.activation), (first.width, classes, last.activation)
        return Stack([DropoutLastLayer(*shape, self.dropout) for shape in shapes], 0)


class DropoutLast(Case):
    """The paper's M1. No description names this order of dropout, so only the profile reruns it."""

    def recipe(self, description: str) -> Recipe:
        return DropoutLastRecipe.parse(*split_description(description, {}))

    def command(self, description: str) -> str:
        return ""

    def train(
        self, recipe: Recipe, task: Task, test: Labelled, seed: int, observer: Observer | None = None
    ) -> dict[str, Any]:
        dense = replace(task.graph, features=sp.csr_array(task.graph.features).toarray())
        return super().train(recipe, replace(task, graph=dense), test, seed, observer)
