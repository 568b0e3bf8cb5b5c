"""What an experiment contributes to the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd
from matplotlib.figure import Figure


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    CLOSE = "too close to call"
    UNTESTED = "not tested at this budget"


@dataclass(frozen=True)
class Claim:
    statement: str
    verdict: Verdict
    evidence: str


@dataclass(frozen=True)
class Table:
    """`shown` holds plain text, perhaps of several lines, for Markdown and LaTeX. CSV gets `numbers`, if any."""

    name: str
    caption: str
    shown: pd.DataFrame
    numbers: pd.DataFrame | None = None


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
