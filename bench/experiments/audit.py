"""The authors' published winners, retrained. Only here are test labels read during training, and they steer nothing."""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal

import torch
from pydantic import NonNegativeInt

from bench.cases import Case, parse
from bench.own_method import WholeGraph
from bench.profile import Data, Profile, Section
from bench.published import paper
from graphnas.data.graph import Labelled, Task
from graphnas.errors import InputError
from graphnas.nn.network import Network
from graphnas.training.loop import Epoch, Observer
from graphnas.training.recipe import Recipe


class Settings(Section):
    """`peer_seeds` are for the macro winners in plain PyG. Data with no published winners borrows `winners_of`'s."""

    datasets: list[Data]
    splits: list[Literal["semi", "sup"]]
    methods: list[Literal["graphnas", "graphnas-r", "graphnas-s"]]
    peer_seeds: NonNegativeInt
    winners_of: Data | None = None


class Audited(Case):
    """Also notes what the release would report: the best test accuracy among the epochs of a new lowest loss."""

    def train(
        self, recipe: Recipe, task: Task, test: Labelled, seed: int, observer: Observer | None = None
    ) -> dict[str, Any]:
        seen = []

        def peek(epoch: Epoch, network: Network) -> None:
            if epoch.improved:
                seen.append(float(self.hits(network, task, test).mean()))

        fields = super().train(recipe, task, test, seed, peek)
        return fields | {"figures": {"released_rule": max(seen)} if seen else {}}


class PeerRecipe(Recipe):
    structure = ("model", "softmax")
    model: str
    softmax: Literal["target", "source"]

    def tokens(self) -> list[object]:
        return [self.model]

    def build(self, features: int, classes: int) -> Network:
        with torch.device("cpu"), warnings.catch_warnings(action="ignore", category=FutureWarning):
            from bench.peer.model import Peer  # imports PyG, which torch.jit warns about

            peer = Peer(parse(self.model), features, classes, style="expert", softmax=self.softmax)
        return WholeGraph(peer, classes, "the PyG peer")


class InPyG(Case):
    """The variant's last word says over which end's edges the softmax is taken."""

    def recipe(self, description: str) -> Recipe:
        return PeerRecipe.with_settings({}, model=description, softmax=self.variant.split()[-1])

    def command(self, description: str) -> str:
        return ""


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for data, split, method in product(settings.datasets, settings.splits, settings.methods):
        if (winners := paper().winners.get(settings.winners_of or data)) is None:
            raise InputError(f"audit: winners were published for {', '.join(paper().winners)} only; see winners_of")
        model = winners[split][method]
        yield profile.case("audit", settings, data, split, method, Audited, model=model)
        seeds = range(profile.seed, profile.seed + settings.at(data, split, method).peer_seeds)
        for end in ("target", "source") if model.startswith("first_order") else ():
            yield profile.case(
                "audit", settings, data, split, method, InPyG, model=model, seeds=seeds, variant=f"peer {end}"
            )
