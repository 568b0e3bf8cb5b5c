"""NAS-Bench-Graph (Qin et al., NeurIPS 2022): a space whose networks have all been trained, so scores are look-ups."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from graphnas.data.fetch import unpickle_published
from graphnas.errors import InputError
from graphnas.spaces.space import Decision, Option, Space

TABLES = ("cora", "citeseer", "pubmed", "cs", "physics", "photo", "computers", "arxiv", "proteins")
OPERATIONS = ("gat", "gcn", "gin", "cheb", "sage", "arma", "graph", "fc", "skip")
PATTERNS = ("0000", "0001", "0011", "0012", "0013", "0111", "0112", "0122", "0123")
"""The input of each of four nodes: the network's (0) or an earlier node."""
_SKIP = OPERATIONS.index("skip")

Digits = tuple[int, ...]


class Scores(NamedTuple):
    val: float
    test: float


class TabularSpace(Space):
    """A link pattern and four operations. A description is the table's five-digit key; `scores` may lack a few."""

    def __init__(self, scores: Mapping[str, Scores]) -> None:
        self.scores = scores
        used = sorted({int(digit) for key in scores for digit in key[1:]})
        operation = Decision("operation", tuple(OPERATIONS[digit] for digit in used))
        self.decisions = (Decision("links", PATTERNS), *[operation] * 4)

    def describe_options(self, options: Sequence[Option]) -> str:
        return _key_of_options(*options)


def load_table(name: str) -> TabularSpace:
    if name.lower() not in TABLES:
        raise InputError(f"NAS-Bench-Graph has no table {name!r}; it has {', '.join(TABLES)}")
    table = unpickle_published(f"nas-bench-graph/{name.lower()}.bench")
    return TabularSpace({f"{key:05}": Scores(row["valid_perf"], row["perf"]) for key, row in table.items()})


@cache
def _key_of_options(pattern: str, *operations: str) -> str:
    return canonical_key(tuple(map(int, pattern)), tuple(map(OPERATIONS.index, operations)))


def canonical_key(links: Digits, operations: Digits) -> str:
    """The one key under which the tables store all the spellings of a network."""
    links, operations = _renumbered(links, operations)
    for node in range(1, 5):
        if operations[node - 1] == _SKIP and _is_idle_skip(node, links, operations):
            links, operations = _moved_to_front(node, links, operations)
    links, operations = _renumbered(links, operations)
    return "".join(map(str, (PATTERNS.index("".join(map(str, links))), *operations)))


def _renumbered(links: Digits, operations: Digits) -> tuple[Digits, Digits]:
    """The same tree as one of the patterns, with interchangeable nodes in the order of their operations."""
    return min((pattern, tuple(operations[node - 1] for node in order)) for pattern, order in _as_patterns(links))


@cache
def _as_patterns(links: Digits) -> list[tuple[Digits, Digits]]:
    orders = itertools.permutations(range(1, 5))
    spellings = ((tuple((0, *order).index(links[node - 1]) for node in order), order) for order in orders)
    return [(pattern, order) for pattern, order in spellings if "".join(map(str, pattern)) in PATTERNS]


def _is_idle_skip(node: int, links: Digits, operations: Digits) -> bool:
    ancestor = node
    while ancestor and operations[ancestor - 1] == _SKIP:
        ancestor = links[ancestor - 1]
    return node in links or links.count(links[node - 1]) == 1 or ancestor == 0


def _moved_to_front(node: int, links: Digits, operations: Digits) -> tuple[Digits, Digits]:
    """`node` now takes the network's input and feeds all that the input fed; its children go to its parent."""
    others = [other for other in range(1, 5) if other != node]
    parents = [links[node - 1] if links[other - 1] == node else links[other - 1] for other in others]
    new_links = (0, *((0, *others).index(parent) + 1 for parent in parents))
    return new_links, tuple(operations[old - 1] for old in (node, *others))
