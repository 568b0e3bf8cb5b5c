"""Every strategy on NAS-Bench-Graph's tables, where a query is a look-up. A row is one search."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from bench.cases import Case, Need
from bench.folder import digest
from bench.profile import Data, Profile, Section
from bench.rows import Protocol
from graphnas.data.fetch import read_published
from graphnas.errors import InputError
from graphnas.search.lookup import search_table
from graphnas.spaces.tabular import OPERATIONS, PATTERNS, TABLES, Scores, TabularSpace, canonical_key, load_table

GENERATED = "synthetic"
CHECKPOINTS = (1, 2, 5, 10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 5000)
_SECONDS_PER_QUERY = {"random": 2e-5, "evolution": 2e-4, "reinforce": 8e-4, "surrogate": 3e-3, "tpe": 4e-3}

StrategyName = Literal["random", "reinforce", "evolution", "tpe", "surrogate"]


class Settings(Section):
    tables: list[Data]
    strategies: list[StrategyName]
    queries: Annotated[int, Field(ge=1, le=100_000)]


@dataclass(frozen=True, kw_only=True)
class TableSearch(Case):
    """`method` is the strategy. The row's scores are those of the validation pick after the last query."""

    queries: int

    def load(self) -> Any:
        """Nothing, since each worker reads a table once."""

    def need(self, description: str) -> Need:
        return Need(_SECONDS_PER_QUERY[self.method] * self.queries, 0)

    def identity(self) -> dict[str, Any]:
        names = {"experiment": self.experiment, "dataset": self.data, "split": self.split, "method": self.method}
        setup = {"protocol": Protocol(data=_digest(self.data)), "options": {"queries": self.queries}, "search": None}
        return names | setup | {"generated": self.data == GENERATED}

    def command(self, description: str) -> str:
        return ""

    def measure(self, data: Any, description: str, seed: int) -> dict[str, Any]:
        table, start = _table(self.data), time.perf_counter()
        trace = search_table(table, self.method, self.queries, seed)
        counts = np.array([*(count for count in CHECKPOINTS if count < self.queries), self.queries])
        curves = {"queries": counts, "regret": trace.regret[counts - 1], "test": trace.test[counts - 1]}
        return {
            "val_acc": trace.val[-1],
            "test_acc": trace.test[-1],
            "seconds": time.perf_counter() - start,
            "series": {name: curve.round(6).tolist() for name, curve in curves.items()},
        }


def plan(settings: Settings, profile: Profile) -> Iterator[Case]:
    for table, strategy in itertools.product(settings.tables, settings.strategies):
        own: dict[str, Any] = {"model": "look-up", "queries": settings.at(table, strategy).queries}
        yield profile.case("searchers", settings, table, "table", strategy, TableSearch, **own)


@cache
def _digest(name: str) -> str:
    if name not in (*TABLES, GENERATED):
        raise InputError(f"searchers.tables: {name!r} is not one of {', '.join((*TABLES, GENERATED))}")
    return digest(name if name == GENERATED else read_published(f"nas-bench-graph/{name}.bench"))


@cache
def _table(name: str) -> TabularSpace:
    """The generated table has four operations, and a score that adds up their merits and some noise."""
    if name != GENERATED:
        return load_table(name)
    rng = np.random.default_rng(0)
    merits = rng.normal(0, 0.01, (5, max(len(OPERATIONS), len(PATTERNS))))
    networks = itertools.product(PATTERNS, itertools.product(range(4), repeat=4))
    keys = sorted({canonical_key(tuple(map(int, links)), operations) for links, operations in networks})
    means = {key: 0.8 + sum(merits[place, int(digit)] for place, digit in enumerate(key)) for key in keys}
    return TabularSpace({key: Scores(*rng.normal(mean, 0.005, 2).tolist()) for key, mean in means.items()})
