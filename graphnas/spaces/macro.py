"""The macro space: each layer chooses its coefficient, aggregator, heads, width and activation."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from graphnas.errors import InputError
from graphnas.nn.macro import AGGREGATORS, COEFFICIENTS, LayerShape, MacroLayer
from graphnas.nn.network import Network, Stack
from graphnas.ops import ACTIVATIONS
from graphnas.spaces.space import Decision, Option, Space
from graphnas.spaces.tokens import one_of, whole_number
from graphnas.training.recipe import MAX_DEPTH, MAX_WIDTH, Recipe

SAMPLING = "first_order"
_ITEMS = "first_order, coefficient, aggregator, read-out, heads, width, activation"
_DECISIONS = (
    Decision("coefficient", COEFFICIENTS),
    Decision("aggregator", AGGREGATORS),
    Decision("heads", (1, 2, 4, 6, 8, 16)),
    Decision("width", (8, 16, 32, 64, 128, 256, 512)),
    Decision("activation", tuple(ACTIVATIONS)),
)


class MacroRecipe(Recipe):
    """The last layer averages its heads, and its width is the class count whatever the description says."""

    structure = ("layers",)
    layers: tuple[LayerShape, ...]

    @classmethod
    def parse(cls, tokens: Sequence[str], settings: Mapping[str, Any]) -> Self:
        if len(tokens) % 7 or len(tokens) > 7 * MAX_DEPTH:
            layout = f"seven items for each of up to {MAX_DEPTH} layers ({_ITEMS})"
            raise InputError(f"a macro description has {layout}, not {len(tokens)}")
        layers = [_parse_layer(*tokens[i : i + 7]) for i in range(0, len(tokens), 7)]
        if layers[-1].readout != "avg":
            raise InputError("the last layer gives one logit for each class, so its read-out must be avg")
        return cls.with_settings(settings, layers=layers)

    def tokens(self) -> list[object]:
        return [token for layer in self.layers for token in (SAMPLING, *layer)]

    def build(self, features: int, classes: int) -> Network:
        shapes = [*self.layers[:-1], self.layers[-1]._replace(width=classes)]
        inputs = [features, *(shape.outputs for shape in shapes[:-1])]
        return Stack([MacroLayer(*pair, self.dropout) for pair in zip(inputs, shapes, strict=True)], self.dropout)


def _parse_layer(sampling: str, coefficient: str, aggregator: str, readout: str, *rest: str) -> LayerShape:
    heads, width, activation = rest
    one_of(sampling, [SAMPLING], "sampling")
    return LayerShape(
        one_of(coefficient, COEFFICIENTS, "coefficient"),
        one_of(aggregator, AGGREGATORS, "aggregator"),
        one_of(readout, ("concat", "avg"), "read-out"),
        whole_number(heads, 256, "heads"),
        whole_number(width, MAX_WIDTH, "width"),
        one_of(activation, ACTIVATIONS, "activation"),
    )


class MacroSpace(Space):
    """Networks of `layers` layers. The `fixed` ones come first and are not decided.

    The last layer's width is decided, as in the paper, but has no effect. So it is always written alike, and a search
    can tell that two such choices are one model.
    """

    def __init__(self, layers: int = 2, fixed: Sequence[LayerShape] = ()) -> None:
        self._fixed = fixed
        self.decisions = _DECISIONS * (layers - len(self._fixed))

    def describe_options(self, options: Sequence[Option]) -> str:
        chosen: list[Any] = [options[i : i + 5] for i in range(0, len(options), 5)]
        shapes = [*self._fixed, *(LayerShape(c, a, "concat", *rest) for c, a, *rest in chosen)]
        hidden = (shape._replace(readout="concat") for shape in shapes[:-1])
        return MacroRecipe(layers=(*hidden, shapes[-1]._replace(readout="avg", width=8))).description
