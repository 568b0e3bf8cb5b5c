"""Reading a description of any space."""

from typing import Any

from graphnas.errors import InputError
from graphnas.spaces import cell, extended, macro, simple
from graphnas.training.recipe import Recipe, split_description

_BY_FIRST_TOKEN: dict[str, Any] = {
    macro.SAMPLING: macro.MacroRecipe,
    simple.PREFIX: simple.SimpleRecipe,
    extended.PREFIX: extended.ExtendedRecipe,
    "1": cell.CellRecipe,
    "2": cell.CellRecipe,
}


def parse(description: str, **overrides: Any) -> Recipe:
    """The recipe of a description. Overrides other than None replace its settings."""
    tokens, settings = split_description(description, overrides)
    first = tokens[0] if tokens else ""
    if first not in _BY_FIRST_TOKEN:
        raise InputError(
            f"a description cannot start with {first!r}; it starts with one of {', '.join(_BY_FIRST_TOKEN)}, "
            "as in first_order,gcn,sum,avg,1,8,identity or 1,gcn,2,gat_4,add,relu. "
            "Baselines such as gcn are methods of graphnas-bench run"
        )
    return _BY_FIRST_TOKEN[first].parse(tokens, settings)
