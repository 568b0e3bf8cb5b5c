"""A row: one finished training, with all that is needed to judge it and to run it again."""

import base64
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from graphnas.search import journal

RULES = 1
"""Raised whenever a change to splits, epoch selection or scoring makes new scores incomparable with old ones."""
MOST_HITS = 2000
"""A larger test set adds little noise of its own, so its hits are not worth their bytes."""
MACHINE_FAULTS = ("out_of_memory", "worker_died")
"""Statuses that say nothing about the model, so that a rerun tries again."""
SOURCE = "the method's file"
"""The option that holds a digest of an outside method's code."""

Share = Annotated[float, Field(ge=0, le=1)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Protocol(Frozen):
    """What two methods must share to be ranked together. `None` leaves a limit to each model's own recipe."""

    rules: int = RULES
    data: str = ""
    epochs: int | None = None
    patience: int | None = None
    metric: str = "accuracy"


class Budget(Frozen):
    """Algorithm 1's S, K and N, and how long a child trains. A `recorded` search is looked up instead of run."""

    children: int = Field(default=2000, ge=1, le=1_000_000)
    top_k: int = Field(default=5, ge=1, le=100)
    repeats: int = Field(default=20, ge=0, le=1000)
    window: int = Field(default=16, ge=1, le=4096)
    epochs: PositiveInt | None = None
    patience: NonNegativeInt | None = None
    finalist_epochs: PositiveInt | None = None
    recorded: bool = False


class Search(Budget):
    """A search for an architecture, or for a baseline's settings."""

    method: str
    dataset: str
    split: str
    seed: int


class Winner(journal.Row):
    """What a search found, and the training time that it took."""

    search: Search
    architecture: str
    seconds: float | None = None


class Row(journal.Row):
    experiment: str
    dataset: str
    split: str
    train_size: int | None = None
    method: str
    variant: str = ""
    seed: int

    status: str
    val_acc: Share | None
    test_acc: Share | None
    seconds: float
    epochs: int
    best_epoch: int = 0
    seconds_per_epoch: float = 0.0
    parameters: int = 0
    test_nodes: int = 0
    test_set: str = ""
    """A digest of the test nodes: rows that share it were scored on the same ones."""
    hits: str = ""
    """One bit per test node, set where the prediction was right."""
    figures: dict[str, float] = Field(default_factory=dict)
    series: dict[str, list[float | None]] = Field(default_factory=dict)

    architecture: str = ""
    options: dict[str, Any] = Field(default_factory=dict)
    search: Search | None = None
    search_seconds: float | None = None
    protocol: Protocol = Protocol()
    generated: bool = False

    command: str = ""
    code: str = ""
    machine: str = ""
    image: str = ""
    finished: str = ""

    @property
    def cell(self) -> tuple[str, str, str, int, str, str]:
        """The table entry that this row is one seed of."""
        return self.experiment, self.dataset, self.split, self.train_size or 0, self.method, self.variant

    @property
    def setup(self) -> tuple[str, str, Search | None, Protocol]:
        """With the cell and the seed, all that decides the scores."""
        return self.architecture, repr(sorted(self.options.items())), self.search, self.protocol

    @property
    def ok(self) -> bool:
        return self.status == "ok" and self.test_acc is not None


def pack_hits(hits: np.ndarray) -> str:
    return base64.b64encode(np.packbits(hits).tobytes()).decode() if len(hits) <= MOST_HITS else ""


def unpack_hits(row: Row) -> np.ndarray:
    return np.unpackbits(np.frombuffer(base64.b64decode(row.hits), np.uint8), count=row.test_nodes)
