"""The cell space: a small graph of operations, and the settings that train it."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from graphnas.errors import InputError
from graphnas.nn.cells import READOUTS, CellNetwork, CellShape
from graphnas.nn.network import Network
from graphnas.nn.operations import OPERATIONS
from graphnas.ops import ACTIVATIONS
from graphnas.spaces.space import Decision, Option, Space
from graphnas.spaces.tokens import one_of, whole_number
from graphnas.training.recipe import MAX_DEPTH, Recipe, Width

HYPER_PARAMETERS = (
    Decision("lr", (1e-2, 1e-3, 1e-4, 5e-3, 5e-4)),
    Decision("dropout", tuple(tenths / 10 for tenths in range(10))),
    Decision("weight_decay", (0.0, 1e-3, 1e-4, 1e-5, 5e-5, 5e-4)),
    Decision("hidden", (8, 16, 32, 64, 128, 256, 512)),
)
"""The paper's grid, each decision named after the setting it makes."""


class CellRecipe(Recipe):
    structure = ("shape",)
    shape: CellShape
    hidden: Width = 64
    cells: int = Field(2, ge=1, le=MAX_DEPTH)

    @classmethod
    def parse(cls, tokens: Sequence[str], settings: Mapping[str, Any]) -> Self:
        if len(tokens) % 2 or not 4 <= len(tokens) <= 2 * MAX_DEPTH + 2:
            raise InputError(
                f"a cell description has an input and an operation for each of up to {MAX_DEPTH} nodes, "
                f"then a read-out and an activation, not {len(tokens)} items"
            )
        nodes = tuple(
            (whole_number(source, i + 1, f"the input of node {i}") - 1, one_of(name, OPERATIONS, "operation"))
            for i, (source, name) in enumerate(zip(tokens[:-2:2], tokens[1:-2:2], strict=True), 1)
        )
        ending = one_of(tokens[-2], READOUTS, "read-out"), one_of(tokens[-1], ACTIVATIONS, "activation")
        return cls.with_settings(settings, shape=CellShape(nodes, *ending))

    def tokens(self) -> list[object]:
        nodes = [token for source, name in self.shape.nodes for token in (source + 1, name)]
        return [*nodes, self.shape.readout, self.shape.activation]

    def build(self, features: int, classes: int) -> Network:
        return CellNetwork(self.shape, features, classes, self.hidden, self.cells, self.dropout)


class CellSpace(Space):
    """`cells` cells of one shape, with `nodes` intermediate nodes (the paper's B)."""

    def __init__(self, nodes: int = 2, cells: int = 2) -> None:
        operation = Decision("operation", OPERATIONS)
        inputs = [Decision(f"input_{i}", tuple(range(1, i + 2))) for i in range(1, nodes + 1)]
        self._depth = {} if cells == 2 else {"cells": cells}
        self.decisions = (
            *(decision for source in inputs for decision in (source, operation)),
            Decision("readout", READOUTS),
            Decision("activation", ("sigmoid", "tanh", "relu", "identity", "elu")),
            *HYPER_PARAMETERS,
        )

    def describe_options(self, options: Sequence[Option]) -> str:
        tokens, values = options[: -len(HYPER_PARAMETERS)], options[-len(HYPER_PARAMETERS) :]
        settings = {decision.name: value for decision, value in zip(HYPER_PARAMETERS, values, strict=True)}
        return CellRecipe.parse([*map(str, tokens)], settings | self._depth).description
