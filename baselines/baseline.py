"""What the baselines' recipes share."""

from collections.abc import Mapping
from typing import Any, ClassVar

from torch import nn

from graphnas.training.recipe import Recipe


class Baseline(Recipe):
    """The description is the name, then settings. The defaults are the authors' settings for Cora."""

    name: ClassVar[str]
    elsewhere: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """The authors' other settings, by data set."""
    tuned_like: ClassVar[Mapping[str, str]] = {}
    """Further settings to tune, each with the setting of the paper's grid whose values it takes."""

    def tokens(self) -> list[object]:
        return [self.name]


def drop_biases(layers: nn.ModuleList) -> None:
    for layer in layers:
        layer.register_parameter("bias", None)
