"""The spaces that can be searched on a graph, by name."""

from collections.abc import Callable

from graphnas.spaces.cell import CellSpace
from graphnas.spaces.extended import ExtendedSpace
from graphnas.spaces.macro import MacroSpace
from graphnas.spaces.simple import SimpleSpace
from graphnas.spaces.space import Space

SPACES: dict[str, Callable[..., Space]] = {
    "extended": ExtendedSpace,
    "macro": MacroSpace,
    "cell": CellSpace,
    "simple": SimpleSpace,
}
