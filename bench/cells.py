"""From rows, perhaps of several machines and runs, to table entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bench.folder import digest
from bench.rows import MACHINE_FAULTS, Row


@dataclass(frozen=True, eq=False)
class Cell:
    """The seeds of one method on one split, in order. `rows` have a score and `failed` have none."""

    rows: tuple[Row, ...]
    failed: tuple[Row, ...] = ()

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Cell:
        ordered = sorted(rows, key=lambda row: row.seed)
        return cls(tuple(row for row in ordered if row.ok), tuple(row for row in ordered if not row.ok))

    @property
    def first(self) -> Row:
        return (self.rows or self.failed)[0]

    @cached_property
    def scores(self) -> np.ndarray:
        return np.array([row.test_acc for row in self.rows], float)

    @property
    def mean(self) -> float | None:
        return float(self.scores.mean()) if self.rows else None

    @property
    def deviation(self) -> float | None:
        return float(self.scores.std(ddof=1)) if len(self.rows) > 1 else None

    @property
    def val_acc(self) -> float | None:
        return float(np.mean([row.val_acc or 0 for row in self.rows])) if self.rows else None

    @property
    def children(self) -> int:
        return self.first.search.children if self.first.search else 0

    @property
    def command(self) -> str:
        seeds = [row.seed for row in self.rows + self.failed]
        command = self.first.command
        if command.startswith("graphnas-bench"):  # a folder takes one setup of each method
            command += f" --out out/rerun-{digest(command)}"
        return command and f"{command} --seed {min(seeds)} --seeds {max(seeds) - min(seeds) + 1}"


@dataclass(frozen=True)
class Cells:
    """One `Cell` for each table entry.

    Rows of different setups are never averaged: the deepest search, then the most seeds, takes the entry and the
    others are `set_aside`. `conflicts` counts the rows that a later run of the same training contradicts.
    """

    kept: tuple[Cell, ...]
    set_aside: tuple[Cell, ...] = ()
    conflicts: int = 0

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.kept)

    def __len__(self) -> int:
        return len(self.kept)

    def where(self, **fields: object) -> Cells:
        return Cells(tuple(c for c in self if all(getattr(c.first, name) == value for name, value in fields.items())))

    def one(self, **fields: object) -> Cell | None:
        return next(iter(self.where(**fields)), None)

    def values(self, field: str) -> list:
        """The distinct values of a row field, in order of appearance."""
        return list(dict.fromkeys(getattr(cell.first, field) for cell in self))


def cells(rows: Iterable[Row]) -> Cells:
    """The result does not depend on the order of the rows, and no choice here prefers a higher test score."""
    found: dict[tuple, dict[tuple, dict[int, list[Row]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for row in rows:
        found[row.cell][row.setup][row.seed].append(row)
    kept, set_aside, conflicts = [], [], 0
    for _, setups in sorted(found.items()):
        rivals = []
        for seeds in setups.values():
            latest = {seed: _latest(repeats) for seed, repeats in seeds.items()}
            conflicts += sum(r.ok and r.test_acc != latest[s].test_acc for s, repeats in seeds.items() for r in repeats)
            rivals.append(Cell.of(latest.values()))
        *others, best = sorted(rivals, key=lambda c: (c.children, len(c.rows), c.first.finished, repr(c.first.setup)))
        kept.append(best)
        set_aside += others
    return Cells(tuple(kept), tuple(set_aside), conflicts)


def _latest(repeats: list[Row]) -> Row:
    if len(repeats) == 1:
        return repeats[0]
    return max(repeats, key=lambda r: (r.status not in MACHINE_FAULTS, r.finished, r.seconds, r.model_dump_json()))
