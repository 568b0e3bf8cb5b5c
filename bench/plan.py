"""What is left to do in a results folder, and how long it should take."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bench import searches
from bench.cases import Case
from bench.folder import logged_rows
from bench.rows import MACHINE_FAULTS, Row, Search, Winner
from graphnas.errors import InputError


@dataclass(frozen=True, eq=False)
class Entry:
    """A case, the seeds that it still lacks, and the row fields known so far. A live search has yet to add its own."""

    case: Case
    seeds: list[int]
    fields: dict[str, Any]
    earlier: list[Row]

    @property
    def search(self) -> Search | None:
        """The search that this entry waits for."""
        return None if "architecture" in self.fields else self.fields["search"]

    def with_winner(self, winner: Winner) -> Entry:
        found = {"architecture": winner.architecture, "search": winner.search, "search_seconds": winner.seconds}
        return replace(self, fields=self.fields | found)

    def row(self, seed: int, **measured: Any) -> Row:
        blank = {"status": "ok", "val_acc": None, "test_acc": None, "seconds": 0, "epochs": 0}
        return Row.model_validate(blank | self.fields | measured | {"seed": seed})

    def check(self, out: Path) -> None:
        """Refuse to add to an entry that was begun in another way."""
        wanted = _settings(self.row(0))
        for row in {row.setup: row for row in self.earlier}.values():
            had = _settings(row) | ({"architecture": ""} if self.search else {})
            if changed := [key for key in had | wanted if had.get(key) != wanted.get(key)]:
                changes = "; ".join(f"{key} was {had.get(key)}, is now {wanted.get(key)}" for key in changed)
                raise InputError(
                    f"{out} holds {row.experiment} rows for {row.method} on {row.dataset} {row.split} with other "
                    f"settings: {changes}. Repeat those settings to continue, or choose another folder"
                )


@dataclass(frozen=True)
class Plan:
    """`searches` and `trainings` give the expected seconds of each search and each entry that has work left."""

    out: Path
    entries: list[Entry]
    searches: dict[Search, float]
    trainings: dict[Entry, float]

    @cached_property
    def rows_left(self) -> int:
        return sum(len(entry.seeds) for entry in self.trainings)

    @cached_property
    def seconds(self) -> float:
        return sum(self.searches.values()) + sum(self.trainings.values())

    def parts(self) -> list[dict[str, Any]]:
        live, to_do = {entry.search for entry in self.entries if entry.search}, len(self.searches)
        parts = [
            {"part": "searches", "done": len(live) - to_do, "to_do": to_do, "seconds": sum(self.searches.values())}
        ]
        for name in dict.fromkeys(entry.case.experiment for entry in self.entries):
            entries = [entry for entry in self.entries if entry.case.experiment == name]
            to_do = sum(len(entry.seeds) for entry in entries)
            done = sum(len(entry.case.seeds) for entry in entries) - to_do
            seconds = sum(self.trainings.get(entry, 0) for entry in entries)
            parts.append({"part": name, "done": done, "to_do": to_do, "seconds": seconds})
        return parts if live else parts[1:]


def make_plan(cases: Iterable[Case], out: Path) -> Plan:
    """Loads the data and checks every case, but writes nothing."""
    earlier = defaultdict(list)
    for row in logged_rows(out):
        earlier[row.cell].append(row)
    planned = [_entry(case, earlier, out) for case in cases if case.seeds]
    entries = list({entry.row(0).cell: entry for entry in planned}.values())
    unfinished = [entry for entry in entries if entry.seeds]
    awaited = dict.fromkeys(entry.search for entry in unfinished if entry.search)
    trainings = {entry: len(entry.seeds) * _seconds(entry) for entry in unfinished}
    return Plan(out, entries, {search: searches.seconds_left(search, out) for search in awaited}, trainings)


def _entry(case: Case, earlier: Mapping[tuple, list[Row]], out: Path) -> Entry:
    entry = Entry(case, [], case.identity(), [])
    if isinstance(case.model, str):
        entry = replace(entry, fields=entry.fields | {"architecture": case.model})
    elif case.model.recorded:
        if (winner := searches.recorded(case.model)) is None:
            column = f"{case.model.dataset} {case.model.split}"
            raise InputError(f"No {case.model.method} winner is recorded for {column}; set recorded = false to search.")
        entry = entry.with_winner(winner)
    rows = earlier.get(entry.row(0).cell, [])
    done = {row.seed for row in rows if row.status not in MACHINE_FAULTS}
    entry = replace(entry, seeds=[seed for seed in case.seeds if seed not in done], earlier=rows)
    entry.check(out)
    return entry


def _seconds(entry: Entry) -> float:
    models = searches.typical_models(entry.search) if entry.search else [entry.fields["architecture"]]
    return float(np.mean([entry.case.need(description).seconds for description in models]))


def _settings(row: Row) -> dict[str, Any]:
    search = {f"search {key}": value for key, value in row.search or ()}
    return dict(row.protocol) | row.options | {"architecture": row.architecture} | search
