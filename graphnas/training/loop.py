"""The training loop. It is handed a `Task`, so it cannot see a test label."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Task
from graphnas.nn.network import Network
from graphnas.training import cost, device
from graphnas.training.batch import exact_batch
from graphnas.training.metrics import score
from graphnas.training.outcome import Outcome
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings


@dataclass(frozen=True)
class Epoch:
    """One training step and one validation pass. `index` counts from 1; `improved` marks a new lowest `val_loss`."""

    index: int
    train_loss: float
    val_loss: float
    val_acc: float
    val_score: float
    improved: bool
    seconds: float


@dataclass(frozen=True)
class Fit:
    """`network` has the weights of the best epoch, if they were kept and the training succeeded."""

    outcome: Outcome
    network: Network | None = None


Observer = Callable[[Epoch, Network], bool | None]
"""Called after each epoch. Returning True ends the training there."""


def fit(
    recipe: Recipe,
    task: Task,
    settings: TrainSettings,
    seed: int,
    *,
    keep_weights: bool = True,
    observer: Observer | None = None,
) -> Fit:
    """Train a fresh network. The result depends on the seed alone, and torch's generators are left as they were."""
    at = device.placement(settings)
    if cost.estimate(recipe, task, settings).bytes > device.memory_limit(settings):
        return Fit(Outcome(status="out_of_memory"))
    gpus = [at.device.index] if at.device.type == "cuda" else []
    with torch.random.fork_rng(gpus), torch.enable_grad():
        for generator in (torch.default_generator, *(torch.cuda.default_generators[gpu] for gpu in gpus)):
            generator.manual_seed(seed)
        try:
            return _run(Trainer(recipe, task, at), recipe, settings, keep_weights, observer)
        except (MemoryError, RuntimeError) as error:
            # torch's CPU allocator raises a plain RuntimeError
            if not (isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error)):
                raise
            return Fit(Outcome(status="out_of_memory"))


class Trainer:
    """A network with its optimiser and data."""

    def __init__(self, recipe: Recipe, task: Task, at: ops.Placement) -> None:
        self.task = task
        self.network = network = recipe.build(task.graph.num_features, task.num_classes).to(at.device, at.dtype)
        decayed = set(network.decayed_parameters())
        self.optimizer = ops.adam({w: recipe.weight_decay * (w in decayed) for w in network.parameters()}, recipe.lr)
        self._train = exact_batch(network, task.graph, task.train.nodes, at, training=True)
        self._val = exact_batch(network, task.graph, task.val.nodes, at)
        self._train_labels, self._val_labels = (
            torch.from_numpy(p.labels).to(at.device) for p in (task.train, task.val)
        )
        counts = np.bincount(task.train.labels, minlength=task.num_classes)
        self._class_weights = at.tensor(1 / np.maximum(counts, 1)) if recipe.balanced else None

    def train(self) -> float:
        """Take one epoch's step, and return its loss."""
        self.network.train()
        loss = self.network.loss(self._train.field, lambda out: self._loss(self._train.pick(out), self._train_labels))
        if loss.requires_grad:  # a network that ends in `zeroize` has nothing to learn
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
        return loss.item()

    def validate(self) -> tuple[float, Tensor]:
        """The validation nodes' loss and logits."""
        logits = self._val.logits(self.network)
        return self._loss(logits, self._val_labels).item(), logits

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        return F.cross_entropy(logits, labels, self._class_weights)


def _run(
    trainer: Trainer, recipe: Recipe, settings: TrainSettings, keep_weights: bool, observer: Observer | None
) -> Fit:
    network, labels = trainer.network, trainer.task.val.labels
    patience = recipe.patience if settings.patience is None else settings.patience
    live = list(network.state_dict().values()) if keep_weights else []
    kept = [torch.empty_like(weight) for weight in live]
    lowest, seconds = math.inf, []
    for index in range(1, (settings.epochs or recipe.epochs) + 1):
        start = time.perf_counter()
        train_loss = trainer.train()
        val_loss, logits = trainer.validate()
        if not math.isfinite(train_loss + val_loss):
            return Fit(Outcome(status="diverged", epochs=index, seconds=sum(seconds)))
        if improved := val_loss < lowest:
            lowest, best_epoch, best_logits = val_loss, index, logits
            _copy(live, kept)
        seconds.append(time.perf_counter() - start)
        if observer:
            scores = score("accuracy", logits, labels), score(settings.metric, logits, labels)
            if observer(Epoch(index, train_loss, val_loss, *scores, improved, seconds[-1]), network):
                break
        if patience and index - best_epoch >= patience:
            break
    _copy(kept, live)
    outcome = Outcome(
        status="ok",
        val_acc=score("accuracy", best_logits, labels),
        val_score=score(settings.metric, best_logits, labels),
        val_loss=lowest,
        best_epoch=best_epoch,
        epochs=index,
        seconds=sum(seconds),
        seconds_per_epoch=statistics.median(seconds),
        parameters=sum(weight.numel() for weight in network.parameters()),
    )
    return Fit(outcome, network if keep_weights else None)


def _copy(sources: list[Tensor], targets: list[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=True):
        target.copy_(source)
