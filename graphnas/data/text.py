"""Small helpers for names that people type and read."""

import re
import unicodedata
from collections.abc import Iterable


def name_key(name: str) -> str:
    """A name without its letter case, spaces and punctuation, or the number that tells repeated names apart."""
    return re.sub(r" \(\d+\)$|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def fold(word: str) -> str:
    """One spelling for words that differ only in letter case, Unicode form or a final full stop."""
    return unicodedata.normalize("NFKC", word).casefold().removesuffix(".")


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
