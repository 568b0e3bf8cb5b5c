"""Who is ranked against whom, and in which place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import median

from bench.cells import Cell, Cells, cells
from bench.methods import BEYOND_PAPER
from bench.published import paper
from bench.report import wording
from bench.report.claims import shortfall
from bench.rows import RULES, Row
from bench.statistics import Interval, difference, interval

RANKED = ("table3", "transfer", "train-size", "run")
"""The other experiments bend the protocol, or measure something other than a method's accuracy."""


@dataclass(frozen=True)
class Entry:
    """`ranks` are the best and the worst place that its significant gaps to the others leave open.

    A `number` tells apart entries of `graphnas-bench run` that would otherwise share a name.
    """

    cell: Cell
    ranks: tuple[int, int] | None
    number: int | None

    @property
    def name(self) -> str:
        row = self.cell.first
        name = wording.method_name(row.method, row.variant) + f" {wording.BEYOND}" * (row.method in BEYOND_PAPER)
        return f"{name} (run {self.number})" if self.number else name

    @property
    def place(self) -> str:
        if self.ranks is None:
            return "–"
        best, worst = self.ranks
        return f"{best}–{worst} tie" if best < worst else str(best)

    @property
    def basis(self) -> str:
        reason = "" if self.ranks else f"; not ranked: {shortfall([self.cell])}"
        return f"{wording.seeds(self.cell)}, {wording.budget(self.cell)}{reason}"

    @property
    def interval(self) -> Interval | None:
        return interval(self.cell)

    @property
    def published(self) -> float | None:
        row = self.cell.first
        figure = paper().accuracy(row.dataset, row.split, row.method)
        return figure[0] if figure and not (row.train_size or row.variant or self.number) else None

    @property
    def costs(self) -> dict[str, float | None]:
        # Seeds may have been added on another machine, and a median across a CPU and a GPU would describe neither.
        rows = [row for row in self.cell.rows if row.machine == self.cell.first.machine]
        return {
            "parameters": self.cell.first.parameters or None,
            "training": median(row.seconds for row in rows) if rows else None,
            "search": self.cell.first.search_seconds,
        }


@dataclass(frozen=True)
class Board:
    """The entries that share data, split and protocol."""

    entries: list[Entry]

    @property
    def first(self) -> Row:
        return self.entries[0].cell.first

    @property
    def title(self) -> str:
        return wording.column_name(self.first)

    @property
    def terms(self) -> str:
        protocol = self.first.protocol
        limits = [
            f"at most {wording.count(protocol.epochs, 'epoch')}" if protocol.epochs else "each model's own epochs",
            protocol.patience is not None and f"patience {protocol.patience}",
            protocol.metric != "accuracy" and f"chosen by {protocol.metric}",
            protocol.rules != RULES and f"rules {protocol.rules}",
            protocol.data and f"data {protocol.data}",
        ]
        machines = sorted({entry.cell.first.machine for entry in self.entries if entry.cell.rows} - {""})
        timed = f" Timed on {'; '.join(machines)}." if machines else ""
        return f"Protocol: {', '.join(limit for limit in limits if isinstance(limit, str) and limit)}.{timed}"


def boards(rows: Iterable[Row]) -> list[Board]:
    groups = defaultdict(list)
    for row in rows:
        if row.experiment in RANKED:
            groups[row.dataset, row.split, row.train_size or 0, repr(row.protocol)].append(row)
    datasets = wording.in_order((key[0] for key in groups), paper().datasets + paper().transfer_datasets)
    splits = wording.in_order((key[1] for key in groups), paper().splits)
    order = sorted(
        groups, key=lambda key: (datasets.index(key[0]), splits.index(key[1]), key[2], -len(groups[key]), key)
    )
    return [Board(_ranked(_rivals(cells(groups[key])))) for key in order]


def _rivals(found: Cells) -> list[Cell]:
    """An experiment's deeper search replaces its shallower one, but each setup that somebody ran is an entry."""
    return [*found, *(cell for cell in found.set_aside if cell.first.experiment == "run")]


def _number(cell: Cell, rivals: Sequence[Cell]) -> int | None:
    row = cell.first
    namesakes = [rival for rival in rivals if (rival.first.method, rival.first.variant) == (row.method, row.variant)]
    runs = [rival for rival in namesakes if rival.first.experiment == "run"]
    return runs.index(cell) + 1 if len(namesakes) > 1 and cell in runs else None


def _ranked(rivals: Sequence[Cell]) -> list[Entry]:
    qualified = [cell for cell in rivals if not shortfall([cell])]
    wins, losses = Counter[Cell](), Counter[Cell]()
    for a, b in permutations(qualified, 2):
        if _beats(a, b):
            wins[a] += 1
            losses[b] += 1
    ranks = {cell: (1 + losses[cell], len(qualified) - wins[cell]) for cell in qualified}
    ordered = sorted(rivals, key=lambda cell: (cell not in ranks, -(cell.mean or 0)))
    return [Entry(cell, ranks.get(cell), _number(cell, rivals)) for cell in ordered]


def _beats(a: Cell, b: Cell) -> bool:
    if (a.mean or 0) <= (b.mean or 0):
        return False
    if gap := difference(a, b):
        return gap.low > 0
    higher, lower = interval(a), interval(b)  # they drew other splits, so nothing pairs them
    return bool(higher and lower and higher.low > lower.high)
