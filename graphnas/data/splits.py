"""Which labelled nodes train, validate and test."""

from collections.abc import Callable

import numpy as np

from graphnas.data.graph import UNLABELLED, Dataset, Split
from graphnas.errors import InputError

HELD_OUT = 500
HELD_OUT_SHARE = 0.2
TRAIN_PER_CLASS, VAL_PER_CLASS = 20, 30
_OR_DRAW_ONE = ' Put labelled nodes in it, or have a split drawn with --split stratified (split="stratified").'


def split_name(dataset: Dataset, name: str | None) -> str:
    """The name of the split that `make_split` makes; `None` asks for the data's default."""
    default = "stratified" if dataset.own_split is None else dataset.own_split_name
    chosen = default if name is None else name.lower()
    known = dict.fromkeys([default, *_SPLITS])
    if chosen not in known:
        raise InputError(f"{dataset.name} has no split called {name!r}. Choose from: {', '.join(known)}.")
    return chosen


def make_split(dataset: Dataset, name: str | None, seed: int) -> Split:
    """The named split. Only rand and rand-semi change with the seed."""
    name = split_name(dataset, name)
    own = dataset.own_split if name == dataset.own_split_name else None
    split = own or _SPLITS[name](dataset, seed)
    for role, nodes in (("training", split.train), ("validation", split.val), ("test", split.test)):
        if not len(nodes):
            subject = f"The {name} split of {dataset.name} ({len(_labelled(dataset))} labelled nodes)"
            raise InputError(f"{subject} has an empty {role} set.{_OR_DRAW_ONE if own else ''}")
    return split


def rand_split(dataset: Dataset, seed: int, train_size: int | None = None) -> Split:
    """Sets of sup's sizes, drawn afresh. No test node is a sup validation node, since those choose the winners.

    For one seed, every `train_size` shares the held-out nodes, and smaller training sets lie within larger ones.
    """
    rng = np.random.default_rng(seed)
    size = _held_out(dataset)
    test = rng.permutation(np.setdiff1d(_labelled(dataset), _sup(dataset).val, assume_unique=True))[:size]
    val, train = np.split(rng.permutation(np.setdiff1d(_labelled(dataset), test, assume_unique=True)), [size])
    if train_size is not None and not 0 < train_size <= len(train):
        raise InputError(f"{dataset.name} allows 1 to {len(train):,} training nodes, not {train_size:,}.")
    return _sorted_split(train[:train_size], val, test)


def per_class_split(labels: np.ndarray, order: np.ndarray) -> Split:
    """In `order`, each class's first 20 nodes train and its next 30 validate; a small class gives a third to each."""
    parts = []
    for members in _by_class(labels, order):
        third = len(members) // 3 if len(members) <= TRAIN_PER_CLASS + VAL_PER_CLASS else len(members)
        train = max(1, min(TRAIN_PER_CLASS, third))
        parts.append(np.split(members, [train, train + min(VAL_PER_CLASS, third)]))
    return _joined(parts)


def stratified_split(labels: np.ndarray, order: np.ndarray, held_out_share: float = HELD_OUT_SHARE) -> Split:
    """In `order`, a share of each class validates and as much tests. A class of one or two nodes only trains."""
    parts = []
    for members in _by_class(labels, order):
        size = max(1, round(held_out_share * len(members))) if len(members) > 2 else 0
        parts.append(np.split(members, [len(members) - 2 * size, len(members) - size]))
    return _joined(parts)


def _semi(dataset: Dataset, _seed: int) -> Split:
    return per_class_split(dataset.labels, _shuffled(dataset, 0))


def _sup(dataset: Dataset, _seed: int = 0) -> Split:
    # The paper cuts its graphs in stored order, which in other data may well be sorted by class.
    order = np.arange(len(dataset.labels)) if dataset.own_split_name == "semi" else _shuffled(dataset, 0)
    size = _held_out(dataset)
    parts = np.split(order, [len(order) - 2 * size, len(order) - size])
    return _sorted_split(*(nodes[dataset.labels[nodes] != UNLABELLED] for nodes in parts))


def _rand_semi(dataset: Dataset, seed: int) -> Split:
    split = per_class_split(dataset.labels, _shuffled(dataset, seed))
    return Split(split.train, split.val, np.setdiff1d(split.test, _sup(dataset).val, assume_unique=True))


def _stratified(dataset: Dataset, _seed: int) -> Split:
    """One draw for all seeds, so that a winner trained again is never tested on the nodes that chose it."""
    return stratified_split(dataset.labels, _shuffled(dataset, 0))


_SPLITS: dict[str, Callable[[Dataset, int], Split]] = {
    "semi": _semi,
    "sup": _sup,
    "rand": rand_split,
    "rand-semi": _rand_semi,
    "stratified": _stratified,
}


def _labelled(dataset: Dataset) -> np.ndarray:
    return np.flatnonzero(dataset.labels != UNLABELLED)


def _shuffled(dataset: Dataset, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(_labelled(dataset))


def _held_out(dataset: Dataset) -> int:
    return min(HELD_OUT, int(HELD_OUT_SHARE * len(_labelled(dataset))))


def _by_class(labels: np.ndarray, order: np.ndarray) -> list[np.ndarray]:
    grouped = order[np.argsort(labels[order], kind="stable")]
    return np.split(grouped, np.flatnonzero(np.diff(labels[grouped])) + 1)


def _joined(parts: list[list[np.ndarray]]) -> Split:
    return _sorted_split(*(np.concatenate(role) for role in zip(*parts, strict=True)))


def _sorted_split(*parts: np.ndarray) -> Split:
    return Split(*(np.sort(nodes) for nodes in parts))
