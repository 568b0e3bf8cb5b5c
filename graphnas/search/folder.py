"""An output folder belongs to one process at a time, and to one set of settings for good."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from graphnas.errors import InputError
from graphnas.search.journal import Row, parse_row, write_record


class Claim(Row):
    settings: dict[str, Any]


@contextmanager
def claim(folder: Path, settings: Mapping[str, Any]) -> Iterator[None]:
    """Lock `folder`, making it if need be. Refuse it if it was begun with other `settings`."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder} is in use by another run; wait for it, or choose another folder") from None
    path = folder / "settings.json"
    is_fresh = not path.exists()
    try:
        _check_settings(path, Claim(settings=dict(settings)))
        yield
    except InputError:
        if is_fresh and not any(folder.rglob("*.jsonl")):
            path.unlink(missing_ok=True)  # nothing came of these settings, so the corrected ones are welcome
        raise
    finally:
        lock.release()


def claimed_settings(folder: Path) -> dict[str, Any]:
    """The settings that `folder` was begun with, if it was."""
    path = folder / "settings.json"
    return parse_row(path.read_bytes(), Claim, str(path)).settings if path.is_file() else {}


def _check_settings(path: Path, wanted: Claim) -> None:
    if not path.exists():
        if any(path.parent.glob("*.jsonl")):
            raise InputError(f"{path.parent} holds logs but no {path.name}, so it cannot be continued")
        write_record(path, wanted)
        return
    old = claimed_settings(path.parent)
    new = json.loads(wanted.model_dump_json())["settings"]
    differences = [
        f"{key} was {old.get(key, 'not set')}, is now {new.get(key, 'not set')}"
        for key in {**old, **new}
        if old.get(key) != new.get(key)
    ]
    if differences:
        raise InputError(
            f"{path.parent} was begun with other settings: {'; '.join(differences)}. "
            "Repeat those settings to continue it, or choose another folder"
        )
