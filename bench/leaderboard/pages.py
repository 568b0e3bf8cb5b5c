"""The leaderboard as one HTML page that needs nothing else, and as Markdown."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bench.leaderboard.boards import RANKED, Board, Entry, boards
from bench.leaderboard.chart import chart
from bench.report import formats, wording
from bench.report.section import Table
from bench.rows import Row
from graphnas.errors import InputError

COSTS = {"parameters": "Parameters", "training": "Training time", "search": "Search cost"}
_KEY = (
    "Test accuracy in per cent, with a 95% interval that allows for the seeds and for the size of the test set. "
    "Entries whose gap is not significant are tied, and each shows the range of places that it could hold. "
    "Training time is for one seed on one core, and search cost is the training time of the whole search or tuning. "
    f"{wording.RECORDED} marks a recorded search, whose winner was retrained. "
    "The paper's figures were reported less strictly."
)


def write_leaderboard(rows: Iterable[Row], folder: Path) -> dict[str, Any]:
    if not (found := boards(rows)):
        raise InputError(f"There is nothing to rank: no row belongs to {', '.join(RANKED)}.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = {"html": folder / "leaderboard.html", "markdown": folder / "leaderboard.md"}
    paths["html"].write_text(html(found), "utf-8", newline="\n")
    paths["markdown"].write_text(markdown(found), "utf-8", newline="\n")
    counts = {"boards": len(found), "entries": sum(len(board.entries) for board in found)}
    return {kind: str(path) for kind, path in paths.items()} | counts


def html(boards: list[Board]) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = {"chart": chart, "texts": _texts, "amount": _amount, "letter": _letter, "data_name": wording.data_name}
    return templates.get_template("page.jinja").render(boards=boards, costs=COSTS, key=_key(boards), **helpers) + "\n"


def markdown(boards: list[Board]) -> str:
    parts = ["# Leaderboard\n", f"{_key(boards)}\n"]
    for board in boards:
        lines = [{"Rank": e.place, "Method": f"{e.name}\n{e.basis}"} | _texts(e) for e in board.entries]
        # An indented block cannot be closed from inside, whatever a method is called.
        commands = "".join(f"# {' '.join(e.name.split())}\n{e.cell.command}\n" for e in board.entries if e.cell.command)
        parts += [
            f"## {formats.markdown_text(board.title)}\n",
            formats.markdown(Table("", board.terms, pd.DataFrame(lines))),
            textwrap.indent(commands, "    "),
        ]
    return "\n".join(parts)


def _key(boards: list[Board]) -> str:
    return f"{_KEY} {wording.beyond({e.cell.first.method for board in boards for e in board.entries})}".strip()


def _texts(entry: Entry) -> dict[str, str]:
    doubt, mean = entry.interval, entry.cell.mean
    return {
        "Accuracy": wording.score(entry.cell) if mean is None else wording.percent(mean),
        "Interval": f"{wording.percent(max(0, doubt.low))} to {wording.percent(min(1, doubt.high))}" if doubt else "–",
        "Paper": wording.percent(entry.published) if entry.published else "–",
    } | {label: _amount(cost, entry.costs[cost]) for cost, label in COSTS.items()}


def _amount(cost: str, value: float | None) -> str:
    if not value:
        return "–"
    if cost == "parameters":
        return f"{value:,.0f}"
    size, unit = next(step for step in ((3600, "h"), (60, "min"), (1, "s")) if value >= 2 * step[0] or step[0] == 1)
    return f"{value / size:,.0f} {unit}" if value >= 10 * size else f"{value / size:.2g} {unit}"


def _letter(index: int) -> str:
    """A, B … Z, AA, AB …, which ties a mark in the plot to its line of the table."""
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
