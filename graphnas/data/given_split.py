"""A split that comes with the user's data."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphnas.data.graph import UNLABELLED, Split
from graphnas.data.table import Table
from graphnas.data.text import fold, name_key
from graphnas.errors import InputError

SETS = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation", "validate", "dev"),
    "test": ("test", "testing"),
}
Masks = dict[str, np.ndarray]
"""A flag for every node, for any of the three sets."""


def mask_set(name: str) -> str | None:
    """The set that an array or column called `train_mask`, `val_masks` or the like stands for."""
    key = name_key(name).removesuffix("s")
    return next((role for role, words in SETS.items() if key in (f"{word}mask" for word in words)), None)


def _index_set(name: str) -> str | None:
    """The set that an array called `train_idx`, `idx_val` or the like lists."""
    match = re.fullmatch("(?:idx|index)(.+)|(.+?)(?:idx|index|indices)", name_key(name))
    return next((role for role, words in SETS.items() if match and (match[1] or match[2]) in words), None)


def masks_from_column(table: Table, name: str) -> Masks:
    words = table.words(name)
    spelt = np.array([fold(value) for value in words.values], object)
    masks = {role: np.isin(spelt, names)[words.codes] for role, names in SETS.items()}
    if (unknown := (spelt != "")[words.codes] & ~np.any(list(masks.values()), axis=0)).any():
        raise table.error(unknown, name, "is not train, val, test or blank. If this is no split, pass it to --ignore.")
    return masks


def masks_from_arrays(arrays: Mapping[str, Any], nodes: int, index: int, subject: object) -> tuple[Masks, list[str]]:
    """Split number `index`, with a note on the choice. A single mask or list of node numbers serves every split."""
    stacks = {}
    for name in arrays:
        if (role := _index_set(name)) and role not in map(mask_set, arrays):
            listed = np.asarray(arrays[name])
            if listed.ndim != 1 or listed.dtype.kind not in "iu" or ((listed < 0) | (listed >= nodes)).any():
                raise InputError(f"{subject}: {name} must be one list of node numbers from 0 to {nodes - 1}.")
            stacks[role] = np.bincount(listed.astype(np.int64), minlength=nodes)[None] > 0
        if role := mask_set(name):
            given = np.atleast_2d(arrays[name])
            given = given if given.shape[1] == nodes else given.T
            if given.shape[1:] != (nodes,) or not np.isin(given, (0, 1)).all():
                raise InputError(f"{subject}: {name} must be true or false for each of the {nodes:,} nodes.")
            stacks[role] = given.astype(bool)
    count = min({len(stack) for stack in stacks.values()} - {1}, default=1)
    if stacks and not 0 <= index < count:
        raise InputError(f"{subject} has splits 0 to {count - 1}, so --split-index cannot be {index}.")
    notes = [f"The data has {count} splits, and number {index} is used (--split-index)."] if count > 1 else []
    return {role: stack[index if len(stack) > 1 else 0] for role, stack in stacks.items()}, notes


def split_from_masks(
    masks: Masks, labels: np.ndarray, subject: object, ids: Sequence[object]
) -> tuple[Split | None, list[str]]:
    """The labelled nodes of each set, or `None` if no node is in any, with notes on what was left out or moved."""
    memberships = sum(masks.values(), np.zeros(len(labels), int))
    if not memberships.any():
        return None, []
    if memberships.max() > 1:
        raise InputError(
            f"{subject}: node {ids[int(memberships.argmax())]!r} is in more than one of train, val and test."
        )
    labelled = labels != UNLABELLED
    train, val, test = (np.flatnonzero(labelled & masks.get(role, False)) for role in SETS)
    notes = []
    if left_out := np.count_nonzero(labelled & (memberships == 0)):
        notes.append(f"{left_out:,} labelled nodes are in no set of the given split.")
    if len(val) and not len(test):
        test, val = (np.sort(half) for half in np.array_split(np.random.default_rng(0).permutation(val), 2))
        notes.append("The given split has no labelled test node, so half of its validation nodes are the test set.")
    return Split(train, val, test), notes
