"""A user's own method: a factory that returns an ordinary PyG module, trained by the same loop as all others."""

import inspect
import sys
import time
import tomllib
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bench import cases
from bench.folder import digest
from bench.rows import SOURCE
from graphnas.data.graph import Dataset, Graph
from graphnas.errors import InputError
from graphnas.nn.network import Network
from graphnas.ops import Placement
from graphnas.sampling.field import Field
from graphnas.training.device import is_lack_of_memory
from graphnas.training.recipe import Recipe
from graphnas.training.scoring import logits
from graphnas.training.settings import TrainSettings

TRAINING_KEYS = ("lr", "weight_decay", "epochs", "patience", "balanced")
"""The settings that go to the training loop. All others are the factory's."""
_FORWARDS_IN_AN_EPOCH = 5


class WholeGraph(Network):
    """Calls `module(x, edge_index)` with dense features, and with `edge_weight` too if the graph has weights."""

    hops = 0
    needs_whole_graph = True

    def __init__(self, module: nn.Module, classes: int, name: str) -> None:
        super().__init__()
        self.module, self.classes, self.name = module, classes, name

    def forward(self, field: Field) -> Tensor:
        x, edge_index, weights = _inputs(field.graph, field.placement)
        with _blaming(self.name):
            out = self.module(x, edge_index, **weights)
        if not isinstance(out, Tensor) or out.shape != (len(x), self.classes):
            got = f"shape {tuple(out.shape)}" if isinstance(out, Tensor) else f"a {type(out).__name__}"
            raise InputError(f"{self.name} must return logits of shape ({len(x)}, {self.classes}), but gave {got}")
        return out


class OwnRecipe(Recipe):
    structure = ("name", "factory", "keywords")
    name: str
    factory: Callable[..., Any]
    keywords: dict[str, Any]

    def tokens(self) -> list[object]:
        return [self.name, *(f"{key}={value}" for key, value in self.keywords.items())]

    def build(self, features: int, classes: int) -> Network:
        # Cost estimates build on the meta device, which other people's code need not support.
        with torch.device("cpu"), _blaming(self.name):
            module = self.factory(features, classes, **self.keywords)
        if not isinstance(module, nn.Module):
            raise InputError(f"{self.name} must return a torch.nn.Module, but gave a {type(module).__name__}")
        if any(map(nn.parameter.is_lazy, module.parameters())):
            raise InputError(f"{self.name} has lazy layers; size them from the factory's arguments instead of -1")
        return WholeGraph(module, classes, self.name)


@dataclass(frozen=True, kw_only=True)
class OwnMethod(cases.Case):
    """`method` is `module:factory`, and `items` are its settings as typed. `home` is looked in for the module."""

    items: tuple[tuple[str, str], ...]
    home: Path
    source: str
    """The command's `source_digest`, so that an edited method is not mixed with the old one's seeds."""

    def recipe(self, description: str) -> Recipe:
        training = {key: value for key, value in self.items if key in TRAINING_KEYS}
        keywords = {key: _literal(value) for key, value in self.items if key not in TRAINING_KEYS}
        return OwnRecipe.with_settings(training, name=self.method, factory=self._factory(), keywords=keywords)

    def need(self, description: str) -> cases.Need:
        """Timing one pass also shows a faulty module before any work starts."""
        recipe, task = self.recipe(description), cases.task(self.data, self.split)
        network, start = recipe.build(task.graph.num_features, task.num_classes), time.process_time()
        logits(network, task.graph, task.val.nodes, TrainSettings())
        seconds = (time.process_time() - start) * _FORWARDS_IN_AN_EPOCH * (self.settings.epochs or recipe.epochs)
        return cases.Need(seconds, cases.need(recipe, task, self.settings).memory)

    def identity(self) -> dict[str, Any]:
        fields = super().identity()
        return fields | {"options": fields["options"] | {SOURCE: self.source}}

    def measure(self, data: Dataset, description: str, seed: int) -> dict[str, Any]:
        if source_digest(self.method, self.home) != self.source:
            raise InputError(f"a worker has loaded another version of {self.method}; update and restart the workers")
        return super().measure(data, description, seed)

    def command_words(self, description: str) -> list[str]:
        return self.bench_words(self.method, [f"{key}={value}" for key, value in self.items])

    def _factory(self) -> Callable[..., Any]:
        if not callable(factory := _resolve(self.method, self.method, self.home)):
            raise InputError(f"{self.method} is not a function or a class")
        return factory


@cache
def _first_digest(module: ModuleType) -> str:
    return digest(Path(inspect.getfile(module)).read_bytes())


def source_digest(method: str, home: Path) -> str:
    """Of the module's file as this process first saw it, since a long-lived worker does not import it again."""
    return _first_digest(_resolve(method.partition(":")[0], method, home))


def _resolve(name: str, method: str, home: Path) -> Any:
    if str(home) not in sys.path:
        sys.path.append(str(home))
    with _blaming(f"Loading {method} (as module:factory, from {home} or an installed package)"):
        return resolve_name(name)


@lru_cache(maxsize=1)
def _inputs(graph: Graph, at: Placement) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
    features, edges = graph.features, graph.adjacency.tocoo()
    x = at.tensor(features.copy() if isinstance(features, np.ndarray) else features.toarray())
    edge_index = torch.from_numpy(np.stack(edges.coords)).to(at.device, torch.int64)
    return x, edge_index, {"edge_weight": at.tensor(edges.data)} if graph.is_weighted else {}


def _literal(text: str) -> Any:
    """A number, truth value or list where the text is one, as in TOML, and otherwise the text."""
    try:
        return tomllib.loads(f"value = {text.lower() if text in ('True', 'False') else text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Turn an error in the user's code into a message. Lack of memory is left for the training loop to record."""
    try:
        yield
    except Exception as error:
        if is_lack_of_memory(error):
            raise
        frames = [f for f in traceback.extract_tb(error.__traceback__) if _is_users(f.filename)]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"{name} failed{place}: {type(error).__name__}: {error}") from None


def _is_users(file: str) -> bool:
    return file != __file__ and not file.startswith(("<", sys.prefix, sys.base_prefix))
