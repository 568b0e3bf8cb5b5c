"""The batches that a plan feeds to a network."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from graphnas import ops
from graphnas.data.graph import Task
from graphnas.nn.network import Network
from graphnas.sampling.field import Field
from graphnas.sampling.preprocessing import Preprocessed
from graphnas.sampling.samplers import SAMPLERS, Sampler
from graphnas.training.batch import Batch, batch_within
from graphnas.training.plan import Plan


class Feed:
    """Owns what lasts from batch to batch: the preprocessed features, and the sampler with its histories."""

    def __init__(self, network: Network, task: Task, at: ops.Placement, plan: Plan, seed: int) -> None:
        self._network, self._train, self._at, self._plan, self._seed = network, task.train, at, plan, seed
        self._preprocessed = Preprocessed(task.graph, plan.preprocessed) if plan.preprocessed else None
        self._graph = self._preprocessed.graph if self._preprocessed else task.graph
        self._hops = network.hops - bool(self._preprocessed)
        self._only = None if plan.batch_size else (self.exact(task.train.nodes, True), self._tensor(task.train.labels))

    @cached_property
    def sampler(self) -> Sampler:
        rng = np.random.default_rng(self._seed)
        return SAMPLERS[self._plan.estimator](self._graph, self._hops, self._plan.fanout, self._at, rng)

    def epoch(self) -> Iterator[tuple[Batch, Tensor]]:
        """Batches and their labels, with each training node once. Use each before drawing the next."""
        if self._only:
            yield self._only
            return
        for chosen in np.array_split(self.sampler.rng.permutation(len(self._train.nodes)), self._plan.steps):
            yield self.for_training(self._train.nodes[chosen]), self._tensor(self._train.labels[chosen])

    def exact(self, nodes: np.ndarray, training: bool = False) -> Batch:
        batch = batch_within(self._hops, self._network, self._graph, nodes, self._at, training)
        return replace(batch, field=self._completed(batch.field))

    def sampled(self, nodes: np.ndarray) -> Batch:
        """A batch for one pass without dropout."""
        return Batch(self._completed(self.sampler.field(nodes)))

    def for_training(self, nodes: np.ndarray) -> Batch:
        """A batch for one training step."""
        outputs, rows = nodes, None
        if self._network.trains_on_all_nodes:  # a random sample stands in for all nodes
            count = self._graph.num_nodes
            others = self.sampler.rng.choice(count, min(self._plan.batch_size or count, count), replace=False)
            outputs, rows = np.concatenate([nodes, np.setdiff1d(others, nodes)]), self._tensor(np.arange(len(nodes)))
        field = self.sampled(outputs).field
        self.sampler.prepare(field, self._run_without_dropout)
        return Batch(field, rows)

    def _run_without_dropout(self, field: Field) -> None:
        self._network.eval()
        if self._network.trains_on_all_nodes:
            for module in self._network.modules():
                if isinstance(module, nn.BatchNorm1d):  # or its means would be of another function
                    module.train()
        self._network(field)

    def _completed(self, field: Field) -> Field:
        return self._preprocessed.completed(field) if self._preprocessed else field

    def _tensor(self, integers: np.ndarray) -> Tensor:
        return torch.from_numpy(integers).to(self._at.device)
