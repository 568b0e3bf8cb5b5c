"""Table 3, and whether GraphNAS leads each of its columns."""

from bench.cells import Cells
from bench.methods import BASELINES
from bench.published import paper
from bench.report import gains, wording
from bench.report.accuracy import Grid
from bench.report.claims import leads
from bench.report.section import Claim, Section


def section(cells: Cells) -> Section:
    grid = Grid.of(cells, paper().datasets, paper().splits, paper().methods, paper().accuracy)
    caption = f"The paper's Table 3, whose searches tried {paper().children:,} children and ran {paper().seeds} seeds."
    text = "The rand columns draw a split for each seed and reuse the winners and tunings of sup."
    tables = [grid.table("table3", caption), *gains.tables("table3", grid)]
    return Section("Table 3", text, tables, [grid.plot("table3", 3)])


def claims(cells: Cells) -> list[Claim]:
    return [_column_claim(cells, dataset, split) for dataset in paper().datasets for split in paper().splits]


def _column_claim(cells: Cells, dataset: str, split: str) -> Claim:
    column = cells.where(dataset=dataset, split=split)
    pairs = {label: (column.one(method="graphnas"), column.one(method=name)) for name, label in BASELINES.items()}
    return leads(f"GraphNAS beats every baseline on {wording.data_name(dataset)} {split}", pairs)
