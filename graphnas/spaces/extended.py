"""The extended space: what has won on node classification since the paper, and the settings that train it."""

from collections.abc import Mapping, Sequence
from typing import Any, Self, get_args

from graphnas.errors import InputError
from graphnas.nn.diffusion import Mixture
from graphnas.nn.extended import Design, ExtendedNetwork, LayerName
from graphnas.nn.network import Network
from graphnas.nn.scaling import Scaling
from graphnas.spaces.portfolio import PORTFOLIO
from graphnas.spaces.space import Choice, Decision, Option, Space
from graphnas.training.recipe import Recipe
from graphnas.training.settings import Metric

PREFIX = "extended"
_RATES = (0.0, 0.2, 0.35, 0.5, 0.65, 0.8)
_OPTIONS: dict[str, tuple[Option, ...]] = {
    "layer": get_args(LayerName),
    "depth": (1, 2, 3, 4, 6, 8, 12, 16),
    "heads": (1, 2, 4, 8),
    "skip": ("none", "identity", "linear"),
    "diffusion": ("none", *get_args(Mixture)),
    "diffuse": ("hidden", "logits", "both"),
    "hops": (1, 2, 3, 4, 6, 8, 10, 16),
    "teleport": (0.05, 0.1, 0.2, 0.5),
    "hidden": (16, 32, 64, 128, 256, 512),
    "activation": ("relu", "elu", "tanh"),
    "norm": ("none", "layer", "batch"),
    "scaling": get_args(Scaling),
    "input_dropout": _RATES,
    "node_dropout": _RATES[:-1],
    "dropout": _RATES,
    "consistency": (0.0, 0.3, 0.7, 1.0, 1.5),
    "draws": (1, 2, 4),
    "temperature": (0.1, 0.2, 0.3, 0.5, 0.7),
    "lr": (0.002, 0.005, 0.01, 0.02, 0.05),
    "weight_decay": (0.0, 1e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 2e-2),
    "epochs": (200, 400, 800, 1600),
}
_BALANCING = {"accuracy": (False,), "macro-f1": (True, False), "roc-auc": (True,)}
"""ROC-AUC cannot tell whether a model ever predicts a rare class, so under it the loss is always balanced."""


class ExtendedRecipe(Design, Recipe):
    """As in `extended,diffusion=ppr,hops=10,lr=0.01`."""

    @classmethod
    def parse(cls, tokens: Sequence[str], settings: Mapping[str, Any]) -> Self:
        if tokens[1:]:
            raise InputError(f"an extended description has only key=value items after {PREFIX}, not {tokens[1]!r}")
        recipe = cls.with_settings(settings)
        for key, needed in _without_effect(dict(recipe)).items():
            if key in settings:
                raise InputError(f"{key}={settings[key]} has no effect without {needed}")
        if recipe.hidden % recipe.heads:
            raise InputError(f"hidden={recipe.hidden} cannot be shared evenly among heads={recipe.heads}")
        return recipe

    def tokens(self) -> list[object]:
        return [PREFIX]

    @property
    def description(self) -> str:
        return _spell(self.model_dump(exclude_unset=True))

    def build(self, features: int, classes: int) -> Network:
        return ExtendedNetwork(self, features, classes, self.dropout)


def _without_effect(settings: Mapping[str, Any]) -> dict[str, str]:
    """The settings that the others make idle, and what each of them needs."""
    layer, diffusion = settings["layer"], settings["diffusion"]
    teleports = diffusion in ("ppr", "learned") or layer == "gcnii"
    rules = (
        (("depth", "skip"), layer != "none", "a layer"),
        (("heads",), layer in ("gat", "cos"), "an attention layer"),
        (("diffuse", "hops"), diffusion != "none", "diffusion"),
        (("teleport",), teleports, "diffusion=ppr, diffusion=learned or layer=gcnii"),
        (("draws", "temperature"), settings["consistency"], "consistency"),
    )
    return {key: needed for keys, applies, needed in rules if not applies for key in keys}


def _spell(settings: Mapping[str, Any]) -> str:
    keys = [key for key in {**_OPTIONS, **ExtendedRecipe.model_fields} if key in settings]
    return ",".join([PREFIX, *(f"{key}={str(settings[key]).lower()}" for key in keys)])


class ExtendedSpace(Space):
    """Each decision is named after the setting it makes. `metric` decides whether the loss may balance the classes."""

    def __init__(self, metric: Metric = "accuracy") -> None:
        options = _OPTIONS | {"balanced": _BALANCING[metric]}
        self.decisions = tuple(Decision(name, values) for name, values in options.items())
        self._defaults = dict(ExtendedRecipe())
        self.portfolio = tuple(self._choose(ExtendedRecipe(**settings)) for settings in PORTFOLIO.values())

    def describe_options(self, options: Sequence[Option]) -> str:
        chosen: dict[str, Any] = {d.name: option for d, option in zip(self.decisions, options, strict=True)}
        chosen["patience"] = chosen["epochs"] // 4
        switched_off = {key for key, value in chosen.items() if value in ("none", 0) and value == self._defaults[key]}
        left_out = switched_off.union(_without_effect(chosen))
        return _spell({key: value for key, value in chosen.items() if key not in left_out})

    def _choose(self, recipe: ExtendedRecipe) -> Choice:
        return (*(options.index(getattr(recipe, name)) for name, options in _OPTIONS.items()), 0)
