"""Choosing an encoder for each column. No label is looked at."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from graphnas.data.encoding import (
    Block,
    Categories,
    Column,
    Counts,
    Encoder,
    Numbers,
    Words,
    category,
    compressed,
    dense,
)

FEWEST_COUNTS = 32
MOST_CATEGORIES = 256
ALWAYS_CATEGORIES = 20
HEAVY_TAIL_SKEW = 2


def fit_encoders(columns: Mapping[str, Column], categorical: Collection[str] = ()) -> tuple[Encoder, ...]:
    """Encoders in the order of the columns' names. Empty columns, free text and constant text get none."""
    counts = _bag_of_words({name: column for name, column in columns.items() if not isinstance(column, Words)})
    encoders: list[Encoder | None] = []
    for name in sorted(columns, key=str.casefold):
        column = columns[name]
        if isinstance(column, Words):
            encoders.append(_categories(name, column, name in categorical))
        elif name in counts:
            encoders.append(Counts(name=name, width=column.shape[1]))
        else:
            encoders.append(_numbers(name, dense(column, name)))
    return tuple(filter(None, encoders))


def _bag_of_words(blocks: Mapping[str, Block]) -> set[str]:
    """The columns that are 0/1 or mostly zero and never negative, if they are many and mostly zero as a whole."""
    names, width, filled, cells = set(), 0, 0, 0
    for name, block in blocks.items():
        values = block if isinstance(block, np.ndarray) else block.data
        nonzero, size = int(np.count_nonzero(values)), block.shape[0] * block.shape[1]
        if not (values < 0).any() and (2 * nonzero < size or np.count_nonzero(values == 1) == nonzero):
            names.add(name)
            width, filled, cells = width + block.shape[1], filled + nonzero, cells + size
    return names if width >= FEWEST_COUNTS and 2 * filled < cells else set()


def _numbers(name: str, values: np.ndarray) -> Numbers | None:
    missing = np.isnan(values)
    if missing.all():
        return None
    knee, centre, spread = zip(*(_scale(column[~np.isnan(column)]) for column in values.T), strict=True)
    gaps = np.flatnonzero(missing.any(axis=0)).tolist()
    return Numbers(name=name, knee=knee, centre=centre, spread=spread, gaps=tuple(gaps))


def _scale(values: np.ndarray) -> tuple[float, float, float]:
    """The knee, centre and spread. Flags stay 0 and 1."""
    values = values.astype(np.float64)
    if ((values == 0) | (values == 1)).all():
        return 0, 0, 1
    if values.min() == values.max() or not values.std():
        return 0, values[0], abs(values[0]) or 1
    deviations = (values - values.mean()) / values.std()
    skew = (deviations * deviations * deviations).mean()
    knee = float(np.median(np.abs(values[values != 0]))) if abs(skew) > HEAVY_TAIL_SKEW else 0
    values = compressed(values, knee)
    return knee, values.mean(), values.std() or 1


def _categories(name: str, words: Words, asked_for: bool) -> Categories | None:
    counts: Counter[str] = Counter()
    for word, count in zip(words.values, np.bincount(words.codes).tolist(), strict=True):
        counts[category(word)] += count
    filled = len(words.codes) - counts[""]
    is_free_text = len(counts) > max(ALWAYS_CATEGORIES, filled / 2) or max(counts.values()) == 1
    if len(counts) < 2 or (is_free_text and not asked_for):
        return None
    commonest = sorted(counts, key=lambda value: (-counts[value], value))[:MOST_CATEGORIES]
    return Categories(name=name, values=tuple(commonest))
