"""The simple space of GraphNAS-S: an operation and a width for each layer."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from graphnas.errors import InputError
from graphnas.nn.network import Network, Stack
from graphnas.nn.operations import OPERATIONS
from graphnas.nn.simple import SimpleLayer
from graphnas.spaces.space import Decision, Option, Space
from graphnas.spaces.tokens import one_of, whole_number
from graphnas.training.recipe import MAX_DEPTH, MAX_WIDTH, Recipe

PREFIX = "simple"


class SimpleRecipe(Recipe):
    """As in `simple,sage,256,arma`: the last layer's width is the class count, and is not written."""

    structure = ("operations", "widths")
    operations: tuple[str, ...]
    widths: tuple[int, ...]

    @classmethod
    def parse(cls, tokens: Sequence[str], settings: Mapping[str, Any]) -> Self:
        if len(tokens) % 2 or len(tokens) > 2 * MAX_DEPTH:
            raise InputError(f"a simple description has up to {MAX_DEPTH} operations with a width between each two")
        operations = [one_of(name, OPERATIONS, "operation") for name in tokens[1::2]]
        widths = [whole_number(width, MAX_WIDTH, "width") for width in tokens[2::2]]
        return cls.with_settings(settings, operations=operations, widths=widths)

    def tokens(self) -> list[object]:
        hidden = [token for layer in zip(self.operations, self.widths, strict=False) for token in layer]
        return [PREFIX, *hidden, self.operations[-1]]

    def build(self, features: int, classes: int) -> Network:
        layers = zip(self.operations, (features, *self.widths), (*self.widths, classes), strict=True)
        return Stack([SimpleLayer(*layer) for layer in layers], self.dropout)


class SimpleSpace(Space):
    def __init__(self, layers: int = 2) -> None:
        operation, width = Decision("operation", OPERATIONS), Decision("width", (8, 16, 32, 64, 128, 256))
        self.decisions = (operation, width) * (layers - 1) + (operation,)

    def describe_options(self, options: Sequence[Option]) -> str:
        return ",".join([PREFIX, *map(str, options)])
