"""The whole report: `report.md`, `tables/` and `figures/`."""

import re
from pathlib import Path

import pandas as pd

from bench.cells import Cells
from bench.report import accuracy, formats, plots, winners, wording
from bench.report.catalogue import REPORTS
from bench.report.claims import FEWEST_CHILDREN
from bench.report.section import Claim, Section, Table

_VERDICTS = (
    "Gaps are in points of accuracy, with 95% intervals, and name the closest rival. A search of under "
    f"{FEWEST_CHILDREN:,} children can confirm a lead but cannot refute one. A column's verdict is about the winner of "
    "one search."
)


def claims(cells: Cells) -> list[Claim]:
    return [claim for name, module in REPORTS.items() for claim in module.claims(cells.where(experiment=name))]


def write_report(cells: Cells, folder: Path) -> Path:
    """The same rows always give the same files. Returns the page that shows them all."""
    for kind in ("tables", "figures"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    with plots.theme():
        parts = [part for section in _sections(cells) if section for part in _write(section, folder)]
    recorded = "".join(winner.model_dump_json() + "\n" for winner in winners.winners(cells))
    _save(folder / "tables" / "winners.jsonl", recorded)
    _save(folder / "report.md", "\n".join(["# Results\n", *parts]))
    return folder / "report.md"


def _sections(cells: Cells) -> list[Section | None]:
    present = wording.in_order(cells.values("experiment"), REPORTS)
    sections = [REPORTS.get(name, accuracy).section(cells.where(experiment=name)) for name in present]
    verdicts = pd.DataFrame(
        [{"Claim": c.statement, "Verdict": c.verdict, "Evidence": c.evidence} for c in claims(cells)]
    )
    first = (
        Section("The paper's claims", "", [Table("claims", _VERDICTS, verdicts)]) if REPORTS.keys() & present else None
    )
    return [first, *sections, winners.section(cells), _sources(cells)]


def _sources(cells: Cells) -> Section:
    rows = [row for cell in cells for row in cell.rows + cell.failed]
    frame = pd.DataFrame(
        [(r.experiment, r.code, r.machine, r.image) for r in rows], columns=["Experiment", "Code", "Machine", "Image"]
    )
    counts = frame.value_counts(sort=False).sort_index().reset_index(name="Rows")
    tables = [Table("sources", "", counts if frame["Image"].any() else counts.drop(columns="Image"))]
    if cells.set_aside:
        caption = "Left out above: another setup of the same entry has a longer search or more seeds."
        tables.append(accuracy.listing("set-aside", caption, cells.set_aside))
    conflicts = f"Left out for a later run that scored otherwise: {wording.count(cells.conflicts, 'row')}."
    return Section("Where the rows come from", conflicts if cells.conflicts else "", tables)


def _write(section: Section, folder: Path) -> list[str]:
    parts = [f"## {formats.markdown_text(section.title)}\n", *([f"{section.text}\n"] if section.text else [])]
    for table in section.tables:
        for suffix, render in formats.FORMATS.items():
            _save(folder / "tables" / f"{_file_name(table.name)}.{suffix}", render(table))
        parts.append(formats.markdown(table))
    for plot in section.plots:
        stem, caption = f"figures/{_file_name(plot.name)}", formats.markdown_text(plot.caption)
        plots.save(plot.figure, folder / stem)
        parts.append(f"![{_file_name(plot.name)}]({stem}.png)\n\n{caption}\n")
    return parts


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]", "-", name)


def _save(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", newline="\n")
