"""CSV and its relatives: pyarrow reads the cells, and a slower second reading finds line numbers for errors."""

import csv
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from graphnas.data.limits import check_size
from graphnas.errors import InputError

SEPARATORS = "\t;,|"
SAMPLE_LINES = 30
LEAST_AGREEMENT = 0.25
BLOCK_BYTES = 1 << 24
END_MARK = "\udc00"
"""No text decodes to this. Added after the last line, it comes back inside a cell if a quote was left open."""
UNDECODABLE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Delimited:
    """A text file's dialect. Its rows start after `lines_above`, and `header` is `None` if it has none."""

    path: Path
    text_encoding: str
    separator: str = ","
    lines_above: int = 0
    width: int = 0
    header: list[str] | None = None

    @classmethod
    def open(cls, path: Path, has_header: bool, text_encoding: str | None) -> Delimited:
        _check_unpacked_size(path)
        with _binary(path) as stream:
            file = cls(path, text_encoding or json.detect_encoding(stream.read(4)))
        try:
            with file._text() as text:
                sample = [line for line in islice(text, SAMPLE_LINES) if line.strip() and not line.startswith("# ")]
            file = replace(file, separator=_separator(sample))
        except (LookupError, UnicodeError) as error:
            raise InputError(f"Cannot read {path} as a table of text: {error}.") from error
        may_have_title = has_header and _agreement(sample, file.separator) > LEAST_AGREEMENT
        for first_line, last_line, cells in file._records():
            is_title = may_have_title and sum(map(bool, cells)) == 1 and not (len(cells) == 2 and cells[1])
            if not is_title and not cells[0].startswith(("# ", "sep=")):
                above, header = (last_line, cells) if has_header else (first_line - 1, None)
                return replace(file, lines_above=above, width=len(cells), header=header)
        raise InputError(f"{path} is empty.")

    def read(self) -> list[pa.ChunkedArray]:
        """The columns as trimmed text, without the rows that are blank."""
        if not any(self._records()):
            return [pa.chunked_array([], pa.string())] * self.width
        names = [str(number) for number in range(self.width)]
        # pyarrow decodes plain "utf-8" itself, and then prints a traceback if a short row is not valid text.
        encoding = "utf-8-sig" if self.text_encoding == "utf-8" else self.text_encoding
        reading = {"use_threads": False, "block_size": BLOCK_BYTES, "skip_rows": self.lines_above, "encoding": encoding}
        parsing = {"delimiter": self.separator, "newlines_in_values": True, "invalid_row_handler": self._skip_if_blank}
        try:
            with _binary(self.path) as stream:
                columns = arrow_csv.read_csv(
                    stream,
                    arrow_csv.ReadOptions(column_names=names, **reading),
                    arrow_csv.ParseOptions(**parsing),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                ).columns
        except (pa.ArrowInvalid, UnicodeError) as error:
            self._check_each_row()
            raise InputError(f"Cannot read {self.path}: {error}") from error
        if len(columns[-1]) and "\n" in columns[-1][-1].as_py():
            self._check_each_row()  # a quote left open swallows the rest of the file
        for number in range(self.width):
            columns[number] = pc.utf8_trim_whitespace(columns[number])
        return _without_blank_rows(columns)

    def line(self, row: int) -> int:
        return next(islice(self._records(), row, None))[0]

    def _check_each_row(self) -> None:
        for line, _, cells in self._records():
            if len(cells) != self.width:
                shown = self.separator.join(cells)[:60]
                raise InputError(f"{self.path}, line {line}: {shown!r} has {len(cells)} values, not {self.width}.")

    def _records(self) -> Iterator[tuple[int, int, list[str]]]:
        """The first line, last line and trimmed cells of each row that is not blank."""
        with self._text() as text:
            lines = islice(text, self.lines_above, None)
            reader = csv.reader(chain(lines, ["\n", END_MARK]), delimiter=self.separator)
            last_line = self.lines_above
            try:
                for cells in reader:
                    first_line, last_line = last_line + 1, self.lines_above + reader.line_num
                    if cells != [END_MARK] and (joined := "".join(cells)).strip():
                        self._check_text(joined, first_line)
                        yield first_line, last_line, [cell.strip() for cell in cells]
            except (csv.Error, UnicodeError) as error:
                raise InputError(f"{self.path}, line {last_line + 1}: {error}. Is a quote left open?") from error

    def _check_text(self, text: str, line: int) -> None:
        if text.endswith(END_MARK):
            raise InputError(f"{self.path}, line {line}: a quote is opened and never closed.")
        if UNDECODABLE.search(text):
            raise InputError(
                f"{self.path}, line {line}: this is not {self.text_encoding} text. "
                "Save the file as UTF-8, or name its encoding, as in --text-encoding cp1252."
            )

    def _text(self) -> IO[str]:
        return io.TextIOWrapper(_binary(self.path), self.text_encoding, errors="surrogateescape", newline="")

    def _skip_if_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.separator, "").strip() else "skip"


def _binary(path: Path) -> Any:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _check_unpacked_size(path: Path) -> None:
    check_size(path, bytes=path.stat().st_size)
    if path.suffix.lower() == ".gz":
        try:
            with gzip.open(path) as stream:
                while stream.read(BLOCK_BYTES):
                    check_size(path, bytes=stream.tell())
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"Cannot unpack {path}: {error}.") from error


def _separator(sample: list[str]) -> str:
    """The one that gives the most rows the same number of cells. Spaces count only if all rows agree."""
    best = max(SEPARATORS, key=lambda separator: _agreement(sample, separator))
    if _agreement(sample, best) > LEAST_AGREEMENT:
        return best
    return " " if _agreement(sample, " ") == 1 else ","


def _agreement(sample: list[str], separator: str) -> float:
    try:
        widths = Counter(map(len, csv.reader(sample, delimiter=separator)))
    except csv.Error:  # the wrong separator makes a wide row one overlong cell
        return 0
    return max((rows / widths.total() for width, rows in widths.items() if width > 1), default=0)


def _without_blank_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    filled = pa.scalar(False)
    for column in columns:
        filled = pc.or_(filled, pc.not_equal(column, ""))
        if pc.all(filled, min_count=0).as_py():
            return columns
    return [column.filter(filled) for column in columns]
