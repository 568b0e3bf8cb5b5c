"""The GraphNAS paper's own figures and winners."""

import tomllib
from functools import cache
from pathlib import Path

from bench.rows import Frozen


class Paper(Frozen):
    children: int
    seeds: int
    epochs: int
    datasets: list[str]
    splits: list[str]
    transfer_datasets: list[str]
    table3: dict[str, dict[str, list[tuple[float, float]]]]
    winners: dict[str, dict[str, dict[str, str]]]

    @property
    def methods(self) -> list[str]:
        return list(self.table3[self.datasets[0]])

    def accuracy(self, dataset: str, split: str, method: str) -> tuple[float, float] | None:
        """Table 3's mean and deviation, as shares."""
        entries = self.table3.get(dataset, {}).get(method)
        if entries is None or split not in self.splits:
            return None
        mean, deviation = entries[self.splits.index(split)]
        return mean / 100, deviation / 100


@cache
def paper() -> Paper:
    return Paper(**tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))
