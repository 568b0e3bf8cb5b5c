"""An append-only file of versioned JSON lines, which is what a run resumes from."""

import json
import os
import threading
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from graphnas.errors import Fault, InputError
from graphnas.files import write_file


class Row(BaseModel):
    """A stored record. A subclass raises the default `version` when its meaning changes."""

    model_config = ConfigDict(frozen=True)

    version: int = 1


def parse_row[R: Row](text: bytes, row_type: type[R], place: str) -> R:
    """Read one record, or say what is wrong with it at `place`."""
    known = row_type.model_fields["version"].default
    try:
        fields = json.loads(text)
        version = fields.get("version") if isinstance(fields, dict) else None
        if not isinstance(version, int) or version <= known:
            return row_type.model_validate(fields)
    except ValidationError as error:
        field, _, reason = Fault.of(error)
        raise InputError(f"{place} is damaged: {field or 'row'}: {reason}") from None
    except ValueError:
        raise InputError(f"{place} is damaged: it is not valid JSON") from None
    raise InputError(
        f"{place} has format version {version}, newer than this graphnas reads ({known}); upgrade graphnas"
    )


class Journal[R: Row]:
    """A row is on disk when `append` returns, and never changes. Threads may share a journal; processes may not.

    A crash can tear only the last line, which then lacks its newline and is not valid JSON.
    """

    def __init__(self, path: Path, row_type: type[R]) -> None:
        self.path = path
        self._row_type = row_type
        self._lock = threading.RLock()
        self._is_mended = False

    def read(self) -> list[R]:
        lines = enumerate(self._intact().splitlines(), start=1)
        return [parse_row(line, self._row_type, f"{self.path}, line {n},") for n, line in lines if line.strip()]

    def append(self, row: R) -> None:
        with self._lock:
            if not self._is_mended:
                self.mend()
            self._is_mended = False  # until this line is whole: the disk may fill up half way
            with self.path.open("ab") as file:
                file.write(row.model_dump_json().encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
            self._is_mended = True

    def mend(self) -> None:
        """Make the file exist and end in a whole line."""
        with self._lock:
            intact = self._intact()
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(len(intact))
                if intact and not intact.endswith(b"\n"):
                    file.write(b"\n")

    def _intact(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        whole_lines, newline, tail = content.rpartition(b"\n")
        try:
            json.loads(tail)
        except ValueError:
            return whole_lines + newline
        return content


def write_record(path: Path, record: Row) -> None:
    write_file(path, record.model_dump_json(indent=2).encode() + b"\n")
