"""What the searches and tunings behind the rows found."""

import pandas as pd

from bench.cells import Cell, Cells
from bench.methods import LABELS, SEARCHED
from bench.published import paper
from bench.report import drawings, plots, wording
from bench.report.section import Plot, Section, Table
from bench.rows import Search, Winner


def winners(cells: Cells) -> list[Winner]:
    """For each method and split, the search that a profile's `recorded = true` looks up.

    Table 3's comes before a longer one, since a rerun is compared with that table.
    """
    tabled = cells.where(experiment="table3").values("search")
    chosen: dict[tuple, Winner] = {}
    for search, cell in sorted(_searches(cells).items(), key=lambda s: (s[0] in tabled, s[0].children, -s[0].seed)):
        found = Winner(search=search, architecture=cell.first.architecture, seconds=cell.first.search_seconds)
        chosen[search.dataset, search.split, search.method] = found
    return [chosen[key] for key in sorted(chosen)]


def section(cells: Cells) -> Section | None:
    searches = _searches(cells)
    if not searches:
        return None
    data = wording.in_order((s.dataset for s in searches), paper().datasets + paper().transfer_datasets)
    methods = wording.in_order((s.method for s in searches), LABELS)
    ordered = sorted(
        searches, key=lambda s: (data.index(s.dataset), s.split, methods.index(s.method), s.seed, s.children)
    )
    lines = [
        {
            "Data": f"{wording.data_name(search.dataset)} {search.split}",
            "Method": wording.method_name(search.method),
            "Seed": search.seed,
            "Budget": wording.budget(searches[search]),
            "Child epochs": _epochs(search),
            "K × N": f"{search.top_k} × {search.repeats}",
            "Winner": searches[search].first.architecture,
        }
        for search in ordered
    ]
    caption = f"The best K children were retrained N times each. {wording.RECORDED}: recorded, not rerun."
    searched = [winner for winner in winners(cells) if winner.search.method in SEARCHED]
    columns = dict.fromkeys((s.dataset, s.split) for s in ordered if s.method in SEARCHED)
    pictures = [_plot([w for w in searched if (w.search.dataset, w.search.split) == column]) for column in columns]
    return Section("Winners", "", [Table("winners", caption, pd.DataFrame(lines))], pictures)


def _searches(cells: Cells) -> dict[Search, Cell]:
    return {cell.first.search: cell for cell in cells if cell.first.search}


def _epochs(search: Search) -> str:
    limit = search.epochs or search.finalist_epochs
    return (f"up to {limit}" if limit else "the model's") + (f", patience {search.patience}" if search.patience else "")


def _plot(found: list[Winner]) -> Plot:
    titles = [wording.method_name(w.search.method, wording.RECORDED * w.search.recorded) for w in found]
    figure, axes = plots.panels(titles, 4, 2.6, 2.8)
    for panel, winner in zip(axes, found, strict=True):
        drawings.draw(panel, winner.architecture)
    search = found[0].search
    caption = f"The winners on {wording.data_name(search.dataset)} {search.split}."
    return Plot(f"winners-{search.dataset}-{search.split}", caption, figure)
