"""Predictions as a CSV file that is safe to open in a spreadsheet."""

import csv
from pathlib import Path

from pandas import DataFrame

from graphnas.files import write_file

_FORMULA = r"[\t\r]|\s*[=+\-@]"
_NUMBER = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?"


def write_predictions(predictions: DataFrame, path: Path) -> None:
    """Text that would run as a formula gets a leading apostrophe."""
    table = predictions.assign(confidence=predictions["confidence"].astype(float).round(6))
    splits_elsewhere = False
    for name in ("id", "label"):
        text = table[name]
        table[name] = text.mask(text.str.match(f"(?:{_FORMULA})") & ~text.str.fullmatch(_NUMBER), "'" + text)
        splits_elsewhere |= text.str.contains(r"[;\t\r]").any()  # some spreadsheets start a new cell at these
    quoting = csv.QUOTE_NONNUMERIC if splits_elsewhere else csv.QUOTE_MINIMAL
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, table.to_csv(index=False, quoting=quoting, lineterminator="\n").encode())
