"""Reading a table's cells as numbers, lists of numbers, or categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphnas.data.encoding import MISSING, Column
from graphnas.data.table import Table

_WHOLE = r"(\d+|[1-9]\d{{0,2}}([{groups}\p{{Zs}}]\d{{3}})+)"
_NUMBER = "^[+-]?((" + _WHOLE + r"({mark}\d*)?|{mark}\d+)(e[+-]?\d+)?|inf|infinity)$"
NUMBER = {"point": _NUMBER.format(groups=",", mark=r"\."), "comma": _NUMBER.format(groups=".", mark=",")}
LIKE_A_NUMBER = r"^[-+(\[\p{Sc}\s]*[.,]?\p{Nd}[\p{Nd}.,;\p{Zs}]*(e[+-]?\d+)?\s?([-)\]%\p{Sc}]|[a-z]{1,3})?$"
DATE = r"^(\d\d?\.\d\d?\.\d\d(\d\d)?|\d{4}\.\d\d?\.\d\d?)$"
_ITEM = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"
LIST = rf"^\[\s*{_ITEM}([,;\s]+{_ITEM})*\s*\]$|^{_ITEM}([,;\s]+{_ITEM}){{2,}}$"
WAYS_OUT = "Correct it, or pass the column to --categorical or --ignore."


def read_column(table: Table, name: str) -> Column:
    """Numbers if most of the cells look like numbers, and otherwise words."""
    return read_numbers(table, name) if is_numeric(table, name) else table.words(name)


def is_numeric(table: Table, name: str) -> bool:
    if _is_typed(table.columns[name].type):
        return True
    # A cast is far quicker than a pattern.
    if table.text_file and _cast(table.columns[name]) is not None:
        return True
    text = _tidied(table.text(name)).drop_null()
    return 2 * (_matches(text, f"{LIKE_A_NUMBER}|{LIST}") & ~_matches(text, DATE)).sum() >= len(text) > 0


def read_numbers(table: Table, name: str) -> np.ndarray:
    """A (rows, width) array with NaN for what is missing. A cell may hold a list, of the same length in every row."""
    kind = table.columns[name].type
    if _is_list(kind):
        values = _from_lists(table, name, table.cells(name))
    elif _is_typed(kind):
        values = table.cells(name).cast(pa.float64(), safe=False).to_numpy()[:, None]
    else:
        values = _from_text(table, name)
    if (infinite := (np.abs(values) > np.finfo(np.float32).max).any(axis=1)).any():
        raise table.error(infinite, name, "is infinite, or too large for single precision.")
    return values


def _from_text(table: Table, name: str) -> np.ndarray:
    text = table.text(name)
    points_are_decimal = table.decimal == "point" or not (
        table.decimal or (table.text_file and table.text_file.separator == ";")
    )
    if points_are_decimal and (values := _cast(text)) is not None:
        return values[:, None]
    text = _tidied(text)
    missing = text.is_null().to_numpy()
    fits = {mark: missing | _matches(text, NUMBER[mark]) for mark in ([table.decimal] if table.decimal else NUMBER)}
    best = max(fits, key=lambda mark: fits[mark].sum())
    if not fits[best].all():
        if not (missing | _matches(text, LIST)).all():
            is_list = _matches(text, LIST)
            bad = ~(missing | is_list) if is_list.sum() > (fits[best] & ~missing).sum() else ~fits[best]
            raise table.error(bad, name, f"is not a plain number, in a column of numbers. {WAYS_OUT}")
        return _from_lists(table, name, pc.split_pattern_regex(pc.utf8_trim(text, "[] \t\r\n"), r"[,;\s]+"))
    doubtful = _matches(text, "," if points_are_decimal else "[.,]")
    if sum(fit.all() for fit in fits.values()) == 2 and doubtful.any():
        raise table.error(doubtful, name, "may have decimals or thousands. Pass --decimal point or --decimal comma.")
    plain = pc.replace_substring_regex(text, r"[,\p{Zs}]" if best == "point" else r"[.\p{Zs}]", "")
    return pc.replace_substring(plain, ",", ".").cast(pa.float64()).to_numpy()[:, None]


def _from_lists(table: Table, name: str, lists: pa.ChunkedArray) -> np.ndarray:
    given = lists.is_valid().to_numpy()
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    width = max(1, int(np.bincount(lengths[given], minlength=1).argmax()))
    if (uneven := given & (lengths != width)).any():
        raise table.error(uneven, name, f"is not a list of {width} numbers, as in other rows. {WAYS_OUT}")
    values = np.full((len(lists), width), np.nan)
    values[given] = pc.list_flatten(lists).cast(pa.float64(), safe=False).to_numpy().reshape(-1, width)
    return values


def _tidied(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lower case, with nulls for missing values, digits for true and false, and a plain minus sign."""
    text = pc.replace_substring(pc.utf8_lower(text), "\u2212", "-")
    for word, number in (("true", "1"), ("false", "0")):
        text = pc.if_else(pc.equal(text, word), number, text)
    return pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text)


def _cast(text: pa.ChunkedArray) -> np.ndarray | None:
    try:
        return text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _matches(text: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy()


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and _is_scalar(kind.value_type)


def _is_scalar(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)


def _is_typed(kind: pa.DataType) -> bool:
    return _is_scalar(kind) or _is_list(kind)
