"""Methods against splits: the table and the plot that most experiments show."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from bench.cells import Cell, Cells
from bench.methods import BEYOND_PAPER, LABELS
from bench.published import paper
from bench.report import plots, wording
from bench.report.section import Plot, Section, Table
from bench.statistics import interval

Published = Callable[[str, str, str], tuple[float, float] | None]
Column = tuple[str, str, int | None]
Line = tuple[str, str]


@dataclass(frozen=True)
class Grid:
    """Columns are (data set, split, training size) and lines are (method, variant), each with its name."""

    columns: dict[Column, str]
    lines: dict[Line, str]
    cells: dict[tuple[Column, Line], Cell]
    published: Published

    @classmethod
    def of(
        cls,
        cells: Cells,
        datasets: Sequence[str] = (),
        splits: Sequence[str] = (),
        methods: Sequence[str] = (),
        published: Published = lambda *_: None,
    ) -> Grid:
        """Once any of `datasets` has a result, all the entries expected of them are shown, run or not."""
        found = {(_column(cell), (cell.first.method, cell.first.variant)): cell for cell in cells}
        columns = {_column(cell): wording.column_name(cell.first) for cell in cells}
        lines = {line for _, line in found}
        if set(datasets) & set(cells.values("dataset")):
            columns |= {(d, s, None): f"{wording.data_name(d)} {s}" for d in datasets for s in splits}
            lines |= {(method, "") for method in methods}
        by_data = wording.in_order((c[0] for c in columns), paper().datasets + paper().transfer_datasets)
        by_split = wording.in_order((c[1] for c in columns), paper().splits)
        by_method = wording.in_order((method for method, _ in lines), LABELS)
        column_order = sorted(columns, key=lambda c: (by_data.index(c[0]), by_split.index(c[1]), c[2] or 0))
        line_order = sorted(lines, key=lambda line: (by_method.index(line[0]), line[1]))
        marks = dict.fromkeys(BEYOND_PAPER, f" {wording.BEYOND}")
        names = {line: wording.method_name(*line) + marks.get(line[0], "") for line in line_order}
        return cls({column: columns[column] for column in column_order}, names, found, published)

    def table(self, name: str, caption: str) -> Table:
        shown = [
            [label, *(wording.entry(self.cells.get((c, line)), self._paper(c, line)) for c in self.columns)]
            for line, label in self.lines.items()
        ]
        records = [self._record(column, line) for column in self.columns for line in self.lines]
        frame = pd.DataFrame(shown, columns=["Method", *self.columns.values()])
        remark = wording.beyond([method for method, _ in self.lines])
        return Table(name, f"{caption} {wording.KEY}{self._warning()} {remark}".strip(), frame, pd.DataFrame(records))

    def plot(self, name: str, across: int) -> Plot:
        labels = list(self.lines.values())
        figure, axes = plots.panels(list(self.columns.values()), across, 2.8, 0.6 + 0.2 * len(labels), sharey=True)
        for panel, column in zip(axes, self.columns, strict=True):
            ours: dict[bool, dict] = {False: {}, True: {}}
            theirs = {}
            for line, label in self.lines.items():
                if (cell := self.cells.get((column, line))) and cell.rows:
                    doubt = interval(cell)
                    ours[doubt is None][label] = (cell.mean, doubt.reach() if doubt else 0)
                if published := self._paper(column, line):
                    theirs[label] = (published[0], 0.0)
            plots.dots(panel, labels, theirs, "the paper", 1)
            plots.dots(panel, labels, ours[False], "here, with 95% interval", 0)
            plots.dots(panel, labels, ours[True], "here, one seed", 2)
        for panel in axes[-across:]:
            panel.set_xlabel("test accuracy (%)")
        plots.shared_legend(figure)
        return Plot(name, "Intervals allow for the seeds and for the size of the test set.", figure)

    def _paper(self, column: Column, line: Line) -> tuple[float, float] | None:
        return self.published(column[0], column[1], line[0])

    def _record(self, column: Column, line: Line) -> dict:
        names = dict(zip(("dataset", "split", "train_size", "method", "variant"), (*column, *line), strict=True))
        mean, deviation = self._paper(column, line) or (None, None)
        cell = self.cells.get((column, line))
        return names | (numbers(cell) if cell else {"seeds": 0}) | {"paper_mean": mean, "paper_deviation": deviation}

    def _warning(self) -> str:
        protocols = {(column, cell.first.protocol) for (column, _), cell in self.cells.items()}
        mixed = [name for column, name in self.columns.items() if sum(c == column for c, _ in protocols) > 1]
        return (
            f" Not comparable within {', '.join(mixed)}: the entries differ in data or epoch limits." if mixed else ""
        )


def numbers(cell: Cell) -> dict:
    """A cell's figures, as shares, and where they come from."""
    row, doubt = cell.first, interval(cell)
    return {
        "mean": cell.mean,
        "deviation": cell.deviation,
        "low": doubt and doubt.low,
        "high": doubt and doubt.high,
        "val_acc": cell.val_acc,
        "seeds": len(cell.rows),
        "failed": len(cell.failed),
        "epoch_limit": row.protocol.epochs,
        "children": cell.children,
        "search": row.search and ("recorded" if row.search.recorded else "run"),
        "architecture": row.architecture,
        "command": cell.command,
    }


def listing(name: str, caption: str, cells: Iterable[Cell]) -> Table:
    """One line for each cell, whatever its experiment."""
    lines = [
        {
            "Experiment": cell.first.experiment,
            "Data": wording.column_name(cell.first),
            "Method": wording.method_name(cell.first.method, cell.first.variant),
            "Accuracy": wording.entry(cell),
            "Model": cell.first.architecture,
        }
        for cell in cells
    ]
    return Table(name, caption, pd.DataFrame(lines))


def section(cells: Cells) -> Section:
    """For an experiment that has no section of its own."""
    (name,) = cells.values("experiment")
    grid = Grid.of(cells)
    return Section(name.capitalize(), "", [grid.table(name, "")], [grid.plot(name, 3)])


def _column(cell: Cell) -> Column:
    return cell.first.dataset, cell.first.split, cell.first.train_size
