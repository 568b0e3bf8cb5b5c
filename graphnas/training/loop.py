"""The training loop. It is handed a `Task`, so it cannot see a test label."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphnas import ops
from graphnas.data.graph import Task
from graphnas.nn.network import Network
from graphnas.training import cost, device
from graphnas.training.batch import Batch
from graphnas.training.feed import Feed
from graphnas.training.metrics import score
from graphnas.training.outcome import Outcome
from graphnas.training.plan import Plan
from graphnas.training.recipe import Recipe
from graphnas.training.settings import TrainSettings


@dataclass(frozen=True)
class Epoch:
    """A sweep of the training nodes, then validation. `index` counts from 1; `improved` marks a lowest `val_loss`."""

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
    expected = cost.estimate(recipe, task, settings)
    if expected.bytes > device.memory_limit(settings):
        return Fit(Outcome(status="out_of_memory"))
    with seeded(seed, at), torch.enable_grad():
        try:
            return _run(Trainer(recipe, task, at, expected.plan), expected.plan, settings, keep_weights, observer)
        except (MemoryError, RuntimeError) as error:
            if not device.is_lack_of_memory(error):
                raise
            return Fit(Outcome(status="out_of_memory"))


@contextmanager
def seeded(seed: int, at: ops.Placement) -> Iterator[None]:
    """Seed torch's generators, and put them back afterwards."""
    gpus = [at.device.index] if at.device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        for generator in (torch.default_generator, *(torch.cuda.default_generators[gpu] for gpu in gpus)):
            generator.manual_seed(seed)
        yield


class Trainer:
    """A network with its optimiser and data. Without a plan, it trains exactly and in one batch."""

    def __init__(self, recipe: Recipe, task: Task, at: ops.Placement, plan: Plan | None = None) -> None:
        self.task = task
        self.network = network = recipe.build(task.graph.num_features, task.num_classes).to(at.device, at.dtype)
        decayed = set(network.decayed_parameters())
        self.optimizer = ops.adam({w: recipe.weight_decay * (w in decayed) for w in network.parameters()}, recipe.lr)
        self.feed = Feed(network, task, at, plan or Plan(recipe.epochs, recipe.patience), torch.initial_seed())
        self._val, self._val_labels = self.feed.exact(task.val.nodes), torch.from_numpy(task.val.labels).to(at.device)
        counts = np.bincount(task.train.labels, minlength=task.num_classes)
        counts[counts == 0] = counts.max()  # a class that cannot be learned must not dominate the validation loss
        self._class_weights = at.tensor(1 / counts) if recipe.balanced else None

    def train(self) -> float:
        """Take one epoch's steps, and return their mean loss."""
        losses = []
        for batch, labels in self.feed.epoch():
            loss = self.loss(batch, labels)
            if loss.requires_grad:  # a network that ends in `zeroize` has nothing to learn
                loss.backward()
                self.optimizer.step()
                self.optimizer.zero_grad()
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                break
        return sum(losses) / len(losses)

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        self.network.train()
        return self.network.loss(batch.field, lambda out: self._loss(batch.pick(out), labels))

    def validate(self) -> tuple[float, Tensor]:
        """The validation nodes' loss and logits."""
        logits = self._val.logits(self.network)
        return self._loss(logits, self._val_labels).item(), logits

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        # torch vectorises along the last axis, so put the long one there.
        if len(logits) > 256 and logits.shape[1] < 16:
            logits, labels = logits.t()[None], labels[None]
        return F.cross_entropy(logits, labels, self._class_weights)


def _run(trainer: Trainer, plan: Plan, settings: TrainSettings, keep_weights: bool, observer: Observer | None) -> Fit:
    network, labels = trainer.network, trainer.task.val.labels
    live = list(network.state_dict().values()) if keep_weights else []
    kept = [torch.empty_like(weight) for weight in live]
    lowest = math.inf
    seconds: list[float] = []
    for index in range(1, plan.epochs + 1):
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
        if plan.patience and index - best_epoch >= plan.patience:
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
