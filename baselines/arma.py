"""ARMA filters of one step (Bianchi et al. 2021): two layers with dropout between them, the second linear."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

import pydantic
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from baselines.baseline import Baseline
from graphnas import ops
from graphnas.nn.network import Network
from graphnas.nn.weights import uniform, zeros
from graphnas.sampling.block import NEIGHBOUR_GCN, Block
from graphnas.sampling.field import Field
from graphnas.training.recipe import Rate, Width

Stacks = Annotated[int, pydantic.Field(ge=1, le=256)]


class ArmaRecipe(Baseline):
    name = "arma"
    elsewhere: ClassVar = {"citeseer": {"stacks": 3}, "pubmed": {"skip_dropout": 0.0}}
    tuned_like: ClassVar = {"skip_dropout": "dropout"}
    lr: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 1e-4  # the gradient of the authors' 5e-5 · ‖W‖²
    dropout: Rate = 0.5
    epochs: PositiveInt = 1000
    patience: NonNegativeInt = 100
    hidden: Width = 16
    stacks: Stacks = 2
    output_stacks: Stacks = 1
    activation: Literal["elu", "relu"] = "elu"
    skip_dropout: Rate = 0.75
    input_dropout: Rate = 0.0
    decay_all: bool = False
    """Whether L2 covers the biases too."""

    def build(self, features: int, classes: int) -> Network:
        return Arma(self, features, classes)


class ArmaLayer(nn.Module):
    """The mean over stacks of activation(Â x W + dropout(x) V + bias). Maps (sources, inputs) to (targets, outputs)."""

    norm = NEIGHBOUR_GCN

    def __init__(self, inputs: int, outputs: int, stacks: int, activation: str, skip_dropout: float) -> None:
        super().__init__()
        self.stacks, self.activation, self.skip_dropout = stacks, activation, skip_dropout
        glorot_of_one_stack = (6 / (inputs + outputs)) ** 0.5
        self.weight, self.own = (uniform(glorot_of_one_stack, inputs, stacks * outputs) for _ in range(2))
        self.bias = zeros(stacks * outputs)

    def forward(self, x: ops.Rows, block: Block) -> Tensor:
        skip = ops.dropout(ops.first_rows(x, block.num_targets), self.skip_dropout, self.training)
        out = block.propagate(x, self.norm, self.weight) + ops.linear(skip, self.own)
        out = ops.activate(out, self.activation, self.bias)
        return out.view(len(out), self.stacks, -1).mean(1) if self.stacks > 1 else out


class Arma(Network):
    hops = 2

    def __init__(self, recipe: ArmaRecipe, features: int, classes: int) -> None:
        super().__init__()
        self.recipe = recipe
        first = ArmaLayer(features, recipe.hidden, recipe.stacks, recipe.activation, recipe.skip_dropout)
        last = ArmaLayer(recipe.hidden, classes, recipe.output_stacks, "identity", recipe.skip_dropout)
        self.layers = nn.ModuleList([first, last])

    def forward(self, field: Field) -> Tensor:
        x = self.layers[0](ops.dropout(field.features, self.recipe.input_dropout, self.training), field.blocks[1])
        return self.layers[1](ops.dropout(x, self.recipe.dropout, self.training), field.blocks[0])

    def decayed_parameters(self) -> Iterable[Tensor]:
        return [weight for weight in self.parameters() if self.recipe.decay_all or weight.dim() > 1]
