"""A case: one table entry to be filled, a row for each seed."""

import shlex
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from baselines import catalogue as baselines
from bench.folder import digest
from bench.methods import BASELINES
from bench.rows import Protocol, Search, pack_hits
from graphnas.data.graph import Dataset, Labelled, Split, Task
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split, rand_split
from graphnas.nn.network import Network
from graphnas.search.records import Trial
from graphnas.spaces import descriptions
from graphnas.training.cost import Cost, estimate
from graphnas.training.loop import Observer, fit
from graphnas.training.recipe import Recipe
from graphnas.training.scoring import logits
from graphnas.training.settings import TrainSettings

_PATIENCES_TO_STOP = 4
"""A rule of thumb for the time estimate: a training that may stop early lasts about this many patiences."""


class Need(NamedTuple):
    """What one training is expected to take, on a nominal core."""

    seconds: float
    memory: int


@cache
def dataset(name: str) -> Dataset:
    return load_dataset(name)


@cache
def task(name: str, split: str, seed: int = 0, train_size: int | None = None) -> Task:
    return dataset(name).task(_split(dataset(name), split, seed, train_size))


def _split(data: Dataset, name: str, seed: int, train_size: int | None) -> Split:
    return rand_split(data, seed, train_size) if train_size else make_split(data, name, seed)


def parse(description: str, **overrides: Any) -> Recipe:
    is_baseline = description.split(",")[0].strip().lower() in BASELINES
    return (baselines.parse if is_baseline else descriptions.parse)(description, **overrides)


def need(recipe: Recipe, task: Task, settings: TrainSettings) -> Need:
    cost = estimate(recipe, task, settings)
    return Need(cost.seconds_per_epoch * expected_epochs(cost), cost.bytes)


def expected_epochs(cost: Cost) -> int:
    return min(cost.plan.epochs, _PATIENCES_TO_STOP * cost.plan.patience or cost.plan.epochs)


@dataclass(frozen=True, kw_only=True)
class Case:
    """`model` is a description, or the search that will find one. A subclass may measure something else."""

    experiment: str
    data: str
    split: str
    method: str
    model: str | Search
    seeds: range
    settings: TrainSettings
    variant: str = ""
    train_size: int | None = None

    def load(self) -> Dataset:
        """What `measure` is handed."""
        return dataset(self.data)

    def recipe(self, description: str) -> Recipe:
        return parse(description)

    def need(self, description: str) -> Need:
        return need(self.recipe(description), task(self.data, self.split, 0, self.train_size), self.settings)

    def identity(self) -> dict[str, Any]:
        """The row fields that are known before anything has run."""
        data, settings = self.load(), self.settings
        content = digest(task(self.data, self.split).fingerprint.encode() + data.labels.tobytes())
        shared = {"epochs", "patience", "metric"}
        return {
            "experiment": self.experiment,
            "dataset": data.name,
            "generated": data.generated,
            "split": self.split,
            "train_size": self.train_size,
            "method": self.method,
            "variant": self.variant,
            "protocol": Protocol(data=content, **settings.model_dump(include=shared)),
            "options": settings.model_dump(exclude_defaults=True, exclude=shared | {"device", "memory_limit"}),
            "search": None if isinstance(self.model, str) else self.model,
        }

    def from_trials(self, trials: list[Trial]) -> dict[str, Any]:
        """The row fields that come from the search's log."""
        return {}

    def command(self, description: str) -> str:
        """Reruns the case, once `--seed` and `--seeds` are added."""
        limits = self.settings.model_dump(include={"epochs", "patience"})
        given = {"split": self.split, "train-size": self.train_size} | limits
        flags = [word for name, value in given.items() if value is not None for word in (f"--{name}", str(value))]
        return shlex.join(self.command_words(description) + flags)

    def command_words(self, description: str) -> list[str]:
        name, *items = description.split(",")
        if name in BASELINES:
            return self.bench_words(name, items)
        if self.train_size:
            return self.bench_words(description, [])
        return ["graphnas", "train", self.data, "--arch", description]

    def bench_words(self, method: str, items: list[str]) -> list[str]:
        return ["graphnas-bench", "run", self.data, "--method", method, *(w for item in items for w in ("--set", item))]

    def measure(self, data: Dataset, description: str, seed: int) -> dict[str, Any]:
        """The measured row fields. Runs in a worker."""
        split = _split(data, self.split, seed, self.train_size)
        return self.train(self.recipe(description), data.task(split), data.labelled(split.test), seed)

    def train(
        self, recipe: Recipe, task: Task, test: Labelled, seed: int, observer: Observer | None = None
    ) -> dict[str, Any]:
        fitted = fit(recipe, task, self.settings, seed, observer=observer)
        fields = fitted.outcome.model_dump() | {"test_nodes": len(test.nodes), "test_set": digest(test.nodes.tobytes())}
        if fitted.network is None:
            return fields
        hits = self.hits(fitted.network, task, test)
        return fields | {"test_acc": float(hits.mean()), "hits": pack_hits(hits)}

    def hits(self, network: Network, task: Task, test: Labelled) -> np.ndarray:
        return logits(network, task.graph, test.nodes, self.settings).argmax(1).cpu().numpy() == test.labels
