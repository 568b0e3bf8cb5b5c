"""A table as Markdown, LaTeX and CSV. Names come from users, so each format keeps them as text."""

import re
from collections.abc import Callable

import pandas as pd

from bench.report.section import Table

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$", "−": "$-$", "×": r"$\times$"}
)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*|<\[$~]|&(?=\S)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return "<br>".join(escaped.splitlines())


def markdown(table: Table) -> str:
    header, *body = _cells(table.shown, markdown_text)
    lines = [f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *body)]
    return "\n".join([*lines, "", markdown_text(table.caption)]).rstrip() + "\n"


def latex(table: Table) -> str:
    """Needs the booktabs and adjustbox packages."""
    header, *body = (" & ".join(line) + r" \\" for line in _cells(table.shown, _latex_cell))
    lines = [
        r"\begin{table}",
        rf"\caption{{{table.caption.translate(_LATEX)}}}",
        r"\centering\adjustbox{max width=\linewidth}{%",
        rf"\begin{{tabular}}{{{'l' * table.shown.shape[1]}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def csv(table: Table) -> str:
    frame = table.shown if table.numbers is None else table.numbers
    inert = frame.map(lambda x: f"'{x}" if isinstance(x, str) and x.startswith(tuple("=+-@\t\r")) else x)
    return inert.convert_dtypes().to_csv(index=False, float_format="%.6g", lineterminator="\n")


FORMATS = {"md": markdown, "tex": latex, "csv": csv}


def _cells(frame: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(str(value)) for value in line] for line in (frame.columns, *frame.itertuples(index=False))]


def _latex_cell(text: str) -> str:
    lines = text.translate(_LATEX).splitlines()
    return r"\begin{tabular}[t]{@{}l@{}}" + r"\\".join(lines) + r"\end{tabular}" if len(lines) > 1 else "".join(lines)
