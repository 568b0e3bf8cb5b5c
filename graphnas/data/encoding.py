"""How raw columns become features. An encoding is fitted once, saved with a model, and applied to later graphs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel, ConfigDict, Field

from graphnas.data.limits import check_size
from graphnas.data.text import fold
from graphnas.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
MOST_DEVIATIONS = 10


@dataclass(frozen=True, eq=False)
class Words:
    """A column of text, as each row's position in `values`."""

    codes: np.ndarray
    values: list[str]


type Block = np.ndarray | sp.csr_array
"""Numbers of shape (nodes, width), with NaN for what is missing."""
type Column = Block | Words


def category(word: str) -> str:
    return "" if (folded := fold(word)) in MISSING else folded


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class AsGiven(_Frozen):
    """The caller's own numbers. Nothing stands in for a missing one, so it is refused."""

    kind: Literal["as given"] = "as given"
    name: str
    width: int

    def encode(self, block: Block) -> Block:
        if (missing := np.isnan(block.sum(axis=1, dtype=np.float64))).any():
            raise InputError(f"{self.name!r}, node {missing.argmax()}: a feature is nan, which is not a finite number.")
        return block


class Counts(_Frozen):
    """log(1 + x). All the columns of counts are then scaled together, to unit length for each node."""

    kind: Literal["counts"] = "counts"
    name: str
    width: int

    def encode(self, block: Block) -> Block:
        counts = sp.coo_array(block, dtype=np.float32)
        counts.data = np.log1p(np.fmax(counts.data, 0))
        return counts


class Numbers(_Frozen):
    """(x - centre) / spread, after asinh(x / knee) where the knee is not 0.

    A missing value becomes 0, and the positions listed in `gaps` get a second feature that marks it.
    """

    kind: Literal["numbers"] = "numbers"
    name: str
    knee: tuple[float, ...]
    centre: tuple[float, ...]
    spread: tuple[float, ...]
    gaps: tuple[int, ...]

    @property
    def width(self) -> int:
        return len(self.centre)

    def encode(self, block: Block) -> Block:
        features = np.empty((block.shape[0], self.width + len(self.gaps)), np.float32)
        values = dense(block, self.name)
        for i, (knee, centre, spread) in enumerate(zip(self.knee, self.centre, self.spread, strict=True)):
            scaled = (compressed(values[:, i], knee) - centre) / spread
            features[:, i] = np.nan_to_num(scaled.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))
        features[:, self.width :] = np.isnan(values[:, list(self.gaps)])
        return features


class Categories(_Frozen):
    """One feature for each of `values`. Any other value sets none of them."""

    kind: Literal["categories"] = "categories"
    name: str
    values: tuple[str, ...]

    def encode(self, words: Words) -> Block:
        positions = {value: position for position, value in enumerate(self.values)}
        chosen = np.array([positions.get(category(word), -1) for word in words.values])[words.codes]
        rows = np.flatnonzero(chosen >= 0)
        return sp.coo_array((np.ones(len(rows), np.float32), (rows, chosen[rows])), (len(chosen), len(self.values)))


Encoder = Annotated[AsGiven | Counts | Numbers | Categories, Field(discriminator="kind")]


class Encoding(_Frozen):
    """`roles` names the columns that held the ids, labels, ends and weights. Weights are divided by `weight_unit`."""

    encoders: tuple[Encoder, ...]
    class_names: tuple[str, ...]
    roles: dict[str, str] = {}
    weight_unit: float = 1

    def encode(self, read: Callable[[Encoder], Column]) -> Block:
        """The features, from the raw column that `read` gives for each encoder."""
        counts: list[Block] = []
        blocks: list[Block] = []
        for encoder in self.encoders:
            (counts if isinstance(encoder, Counts) else blocks).append(_encoded(encoder, read(encoder)))
        if counts:
            joined = sp.hstack(counts, format="csr")
            joined.eliminate_zeros()
            joined.data /= np.repeat(np.sqrt(joined.power(2).sum(axis=1)), np.diff(joined.indptr))
            blocks.append(joined)
        return _side_by_side(blocks)


def compressed(values: np.ndarray, knee: float) -> np.ndarray:
    values = values.astype(np.float64)
    return np.arcsinh(values / knee) if knee else values


def dense(block: Block, name: str) -> np.ndarray:
    if isinstance(block, np.ndarray):
        return block
    check_size(name, values=block.shape[0] * block.shape[1])
    return block.toarray()


def _encoded(encoder: Encoder, column: Column) -> Block:
    if isinstance(encoder, Categories) and isinstance(column, Words):
        return encoder.encode(column)
    if isinstance(encoder, Categories) or isinstance(column, Words):
        raise InputError(f"{encoder.name!r} does not hold {encoder.kind}, as it did when the model was trained.")
    if column.shape[1] != encoder.width:
        raise InputError(f"{encoder.name!r} has {column.shape[1]} values a node, but the model needs {encoder.width}.")
    return encoder.encode(column)


def _side_by_side(blocks: list[Block]) -> Block:
    nodes, width = blocks[0].shape[0], sum(block.shape[1] for block in blocks)
    stored = sum(block.size for block in blocks)
    check_size("The encoded graph", features=width, values=stored)
    if len(blocks) == 1:
        return blocks[0]
    if 3 * stored > nodes * width:
        return np.hstack([dense(block, "The encoded graph") for block in blocks])
    return sp.hstack([sp.coo_array(block) for block in blocks], format="csr")
