"""GCN (Kipf and Welling 2017): logits = P · relu(P X W₀) · W₁, with dropout on each layer's input."""

from collections.abc import Iterable

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from baselines.baseline import Baseline, drop_biases
from graphnas.nn.network import Network, Stack
from graphnas.nn.operations import Convolution
from graphnas.sampling.block import GCN
from graphnas.training.recipe import Rate, Width


class GcnRecipe(Baseline):
    name = "gcn"
    lr: PositiveFloat = 0.01
    dropout: Rate = 0.5
    epochs: PositiveInt = 200
    hidden: Width = 16
    bias: bool = False
    decay_all: bool = False
    """Whether L2 covers every parameter, rather than the first layer."""

    def build(self, features: int, classes: int) -> Network:
        return Gcn(self, features, classes)


class Gcn(Stack):
    def __init__(self, recipe: GcnRecipe, features: int, classes: int) -> None:
        layers = [Convolution(features, recipe.hidden, GCN, "relu"), Convolution(recipe.hidden, classes, GCN)]
        super().__init__(layers, recipe.dropout)
        self.decay_all = recipe.decay_all
        if not recipe.bias:
            drop_biases(self.layers)

    def decayed_parameters(self) -> Iterable[Tensor]:
        return (self if self.decay_all else self.layers[0]).parameters()
