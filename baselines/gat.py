"""GAT (Veličković et al. 2018): concatenated attention heads and ELU, then averaged heads that give the logits."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationInfo, field_validator

from baselines.baseline import Baseline
from graphnas.nn.macro import LayerShape, MacroLayer
from graphnas.nn.network import Network, Stack
from graphnas.training.recipe import Width

Heads = Annotated[int, Field(ge=1, le=256)]


class GatRecipe(Baseline):
    """`hidden` is shared out among the heads. `dropout` applies to inputs and to attention coefficients."""

    name = "gat"
    elsewhere: ClassVar = {"pubmed": {"output_heads": 8, "lr": 0.01, "weight_decay": 1e-3}}
    epochs: PositiveInt = 1000
    patience: NonNegativeInt = 100
    heads: Heads = 8
    hidden: Width = Field(64, validate_default=True)
    output_heads: Heads = 1

    @field_validator("hidden")
    @classmethod
    def _fills_the_heads(cls, hidden: int, info: ValidationInfo) -> int:
        if hidden % (heads := info.data.get("heads", 1)):
            raise ValueError(f"it is the width of all {heads} heads together, so it must be a multiple of {heads}")
        return hidden

    def build(self, features: int, classes: int) -> Network:
        first = LayerShape("gat", "sum", "concat", self.heads, self.hidden // self.heads, "elu")
        last = LayerShape("gat", "sum", "avg", self.output_heads, classes, "identity")
        layers = [MacroLayer(features, first, self.dropout), MacroLayer(self.hidden, last, self.dropout)]
        return Stack(layers, self.dropout)
