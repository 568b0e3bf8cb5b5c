"""APPNP (Gasteiger et al. 2019): H = MLP(X), then Z ← (1 − α) P Z + α H from Z = H, for a number of steps."""

from collections.abc import Iterable

import pydantic
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from baselines.baseline import Baseline, drop_biases
from graphnas import ops
from graphnas.nn.network import Network
from graphnas.nn.weights import Affine
from graphnas.sampling.block import GCN
from graphnas.sampling.field import Field
from graphnas.training.recipe import MAX_DEPTH, Rate, Width


class AppnpRecipe(Baseline):
    name = "appnp"
    lr: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 5e-3
    dropout: Rate = 0.5
    epochs: PositiveInt = 1000
    patience: NonNegativeInt = 100
    hidden: Width = 64
    steps: int = pydantic.Field(10, ge=0, le=MAX_DEPTH)
    alpha: float = pydantic.Field(0.1, ge=0, le=1)
    bias: bool = False
    decay_all: bool = False
    """Whether L2 covers every parameter, rather than the first layer."""

    def build(self, features: int, classes: int) -> Network:
        return Appnp(self, features, classes)


class Appnp(Network):
    def __init__(self, recipe: AppnpRecipe, features: int, classes: int) -> None:
        super().__init__()
        self.recipe, self.hops, self.propagated = recipe, recipe.steps, recipe.steps * classes
        self.layers = nn.ModuleList([Affine(features, recipe.hidden, "relu"), Affine(recipe.hidden, classes)])
        if not recipe.bias:
            drop_biases(self.layers)

    def forward(self, field: Field) -> Tensor:
        h = field.features
        for layer in self.layers:
            h = layer(ops.dropout(h, self.recipe.dropout, self.training))
        assert isinstance(h, Tensor)
        z = h
        for block in reversed(field.blocks):
            z = block.propagate(z, GCN).lerp(ops.first_rows(h, block.num_targets), self.recipe.alpha)
        return z

    def decayed_parameters(self) -> Iterable[Tensor]:
        return (self if self.recipe.decay_all else self.layers[0]).parameters()
