"""Timings that can travel between machines: the engine and the PyG peer, taking turns in one process."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat

from graphnas.search.journal import Journal, Row


class Laps(Row):
    """For each turn, the seconds of an epoch of the engine's and of the peer's."""

    name: str
    dataset: str
    split: str
    architecture: str
    seconds: Annotated[list[tuple[PositiveFloat, PositiveFloat]], Field(min_length=1)]
    machine: str
    code: str

    @property
    def label(self) -> str:
        return f"{self.name}, {self.dataset} {self.split}"


def lap_log(folder: Path) -> Journal[Laps]:
    return Journal(folder / "laps.jsonl", Laps)
