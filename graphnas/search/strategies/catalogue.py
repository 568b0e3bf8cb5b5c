"""The strategies by name."""

from pkgutil import resolve_name

from graphnas.search.strategies.base import Strategy

# Paths rather than classes, so that a search imports only the library that its strategy needs.
STRATEGIES = {
    "surrogate": "surrogate:Surrogate",
    "reinforce": "reinforce:Reinforce",
    "random": "uniform:Random",
    "tpe": "tpe:Tpe",
    "evolution": "evolution:Evolution",
    "portfolio": "guided:Portfolio",
}


def strategy_class(name: str) -> type[Strategy]:
    return resolve_name(f"{__package__}.{STRATEGIES[name]}")
