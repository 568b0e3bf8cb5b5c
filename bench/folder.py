"""Where a results folder keeps its rows."""

import hashlib
import platform
from pathlib import Path

from bench.rows import Row
from graphnas.errors import InputError
from graphnas.search.journal import Journal


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:10]


def row_log(folder: Path, experiment: str) -> Journal[Row]:
    """Named for the machine and the folder too, so that copying several folders into one overwrites no row."""
    return Journal(folder / "runs" / f"{experiment}-{digest(f'{platform.node()} {folder.resolve()}')}.jsonl", Row)


def row_logs(folder: Path) -> list[Journal[Row]]:
    return [Journal(path, Row) for path in sorted(folder.glob("runs/*.jsonl"))]


def logged_rows(folder: Path) -> list[Row]:
    return [row for log in row_logs(folder) for row in log.read()]


def read_rows(*folders: Path) -> list[Row]:
    """The rows of folders that must each hold some."""
    rows = []
    for folder in folders:
        if not (found := logged_rows(folder)):
            raise InputError(f"{folder} holds no result rows, which would be in {folder / 'runs' / '*.jsonl'}")
        rows += found
    return rows
