"""From labels as text to class numbers, refusing labels that are not one class a node."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np

from graphnas.data.encoding import Words
from graphnas.data.graph import UNLABELLED
from graphnas.data.limits import check_size
from graphnas.data.text import fold
from graphnas.errors import InputError

MOST_FRACTIONAL_CLASSES = 10
FEW_CLASSES = 20
WHOLE = re.compile(r"-?(0|[1-9][0-9]*)([.,]0+)?")
FRACTION = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*(e[+-]?\d+)?", re.IGNORECASE)

Blame = Callable[[np.ndarray, str], InputError]
"""Makes the error for the first of the marked nodes, given the rest of the sentence."""


def find_classes(labels: Words, subject: object, blame: Blame, are_categories: bool = False) -> tuple[str, ...]:
    """The class names in order. A blank label is no class. `are_categories` is the user's word that none measures."""
    sizes: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for value, size in sorted(zip(labels.values, np.bincount(labels.codes).tolist(), strict=True), reverse=True):
        sizes[spellings.setdefault(_composed(value), value)] += size
    sizes.pop("", None)
    if not sizes:
        raise InputError(f"{subject} has no labels, so there is nothing to learn from.")
    for check in (_only_one, *(() if are_categories else (_continuous, _counted)), _several, _misspelt):
        if fault := check(sizes):
            name, problem = fault
            raise blame(labels.codes == labels.values.index(name), problem)
    check_size(subject, classes=len(sizes))
    return tuple(sorted(sizes, key=lambda name: (len(name) if name.isdecimal() else np.inf, name)))


def class_numbers(labels: Words, class_names: tuple[str, ...]) -> np.ndarray:
    numbers = {_composed(name): number for number, name in enumerate(class_names)}
    return np.array([numbers.get(_composed(value), UNLABELLED) for value in labels.values], np.int64)[labels.codes]


def _composed(label: str) -> str:
    """An accent may be stored with its letter or after it, and nobody can see which."""
    return unicodedata.normalize("NFC", label)


def _only_one(sizes: dict[str, int]) -> tuple[str, str] | None:
    return (min(sizes), "is the only label. One class is not enough: two are needed.") if len(sizes) < 2 else None


def _continuous(sizes: dict[str, int]) -> tuple[str, str] | None:
    labelled = sum(sizes.values())
    fractions = [name for name in sizes if FRACTION.fullmatch(name)]
    mostly_distinct = 2 * len(sizes) > labelled
    is_measure = 2 * len(fractions) > len(sizes) and (mostly_distinct or len(sizes) > MOST_FRACTIONAL_CLASSES)
    if not is_measure and not (mostly_distinct and len(sizes) > FEW_CLASSES):
        return None
    return min(fractions or sizes), (
        f"is one of {len(sizes):,} different labels on {labelled:,} nodes, so the label looks continuous, or like a "
        "name. Only classes can be predicted: group the values, or choose another column with --label-column."
    )


def _counted(sizes: dict[str, int]) -> tuple[str, str] | None:
    """Many whole numbers, such as ages or prices. Class numbers start at 0 or 1 and leave few gaps."""
    if len(sizes) <= FEW_CLASSES or not all(map(WHOLE.fullmatch, sizes)):
        return None
    lowest, *_, highest = sorted(sizes, key=_number)
    if -1 <= _number(lowest) <= 1 and _number(highest) < 2 * len(sizes):
        return None
    return highest, (
        f"is one of {len(sizes):,} different numbers from {lowest} to {highest}, so the label looks continuous. If "
        "they are classes, number them from 0 or pass the label's column to --categorical; if not, group the values."
    )


def _number(whole: str) -> float:
    return float(whole.replace(",", "."))


def _several(sizes: dict[str, int]) -> tuple[str, str] | None:
    """Lists whose items recur. A class's name may hold a comma, so there an item must also be a label by itself."""
    parts = {name: {part.strip(" '\"") for part in re.split(r"[;|,]", name.strip("[]{}"))} for name in sizes}
    uses = Counter(part for items in parts.values() for part in items)
    for name, items in parts.items():
        is_list = re.search(r"[;|]|^[\[{]", name) and any(uses[item] > 1 for item in items)
        if len(items) > 1 and (is_list or any(item in sizes for item in items)):
            return name, "looks like several labels. Each node can have only one."
    return None


def _misspelt(sizes: dict[str, int]) -> tuple[str, str] | None:
    commonest: dict[str, str] = {}
    for name in sorted(sizes, key=lambda name: (-sizes[name], name)):
        other = commonest.setdefault(re.sub(r"(?<=\d)\.0+$", "", fold(name)), name)
        # Single letters, such as a and A, may well be different classes.
        if other != name and max(len(name), len(other)) > 1:
            return name, f"looks like another spelling of the label {other!r}. Make them the same, or distinct."
    return None
