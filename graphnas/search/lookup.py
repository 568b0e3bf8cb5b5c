"""Run a strategy on a table of scores, in memory, to compare strategies over thousands of queries."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from graphnas.search.strategies.catalogue import strategy_class
from graphnas.spaces.space import Choice
from graphnas.spaces.tabular import Scores, TabularSpace


@dataclass(frozen=True)
class Trace:
    """After each query: the validation and test scores of the best by validation so far, and its validation regret."""

    val: np.ndarray
    test: np.ndarray
    regret: np.ndarray


def search_table(table: TabularSpace, strategy: str, queries: int, seed: int, window: int = 1) -> Trace:
    """Every proposal counts as a query, a repeated one too. The strategy is told validation scores only."""
    searcher = strategy_class(strategy)(table, seed)
    outstanding: deque[tuple[Choice, float | None]] = deque()
    best, picks = Scores(0.0, 0.0), []
    for _ in range(queries):
        if len(outstanding) == window:
            searcher.tell(*outstanding.popleft())
        if (choice := searcher.ask()) is None:
            break
        scores = table.scores.get(table.describe(choice))
        outstanding.append((choice, scores.val if scores else None))
        if scores and scores.val > best.val:
            best = scores
        picks.append(best)
    val, test = np.array(picks + [best] * (queries - len(picks))).T
    return Trace(val, test, max(scores.val for scores in table.scores.values()) - val)
