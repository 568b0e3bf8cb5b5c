"""The strategies' validation regret on NAS-Bench-Graph, and whether the paper's controller beats random search."""

import pandas as pd
import seaborn as sns

from bench.cells import Cells
from bench.report import plots, wording
from bench.report.claims import FEWEST_CHILDREN, FEWEST_SEEDS, verdict
from bench.report.section import Claim, Plot, Section, Table, Verdict
from bench.statistics import Interval, mean_interval

NAMES = {
    "reinforce": "Controller",
    "random": "Random search",
    "evolution": "Evolution",
    "tpe": "TPE",
    "surrogate": "Surrogate",
}
SHORT = 200
_MEAN = "Mean"


def section(cells: Cells) -> Section:
    points = _points(cells)
    if points.empty:
        return Section("Search strategies", "Every search failed.")
    ends = points.groupby("strategy")["queries"].transform("max")
    shown = points[(points["queries"] == SHORT) | (points["queries"] == ends)]
    captions = {
        "regret": "Validation regret in points: the table's best validation score less the best found.",
        "test": "Test score of the validation pick, in per cent.",
    }
    basis = f" Means of {wording.count(points['seed'].nunique(), 'seed')}."
    tables = [_table(shown, column, caption + basis) for column, caption in captions.items()]
    rivals = [(name, queries) for name, queries in _runs(shown) if name != "surrogate"]
    leads = [
        {
            "Against": _name(*rival),
            "Lead": _span(gap),
            "Verdict": Verdict.UNTESTED if points["seed"].nunique() < FEWEST_SEEDS else verdict([gap]),
        }
        for rival in rivals
        if (gap := _lead(points, ("surrogate", SHORT), rival))
    ]
    if leads:
        caption = f"How much lower the surrogate's mean regret is after {SHORT} queries, with 95% intervals over seeds."
        tables.append(Table("searchers-leads", caption, pd.DataFrame(leads)))
    text = "Each query looks up a network that NAS-Bench-Graph has trained. Strategies are told validation scores only."
    return Section("Search strategies", text, tables, [_plot(points)])


def claims(cells: Cells) -> list[Claim]:
    statement = "On NAS-Bench-Graph, the controller finds better networks than random search"
    points = _points(cells.where(generated=False))
    queries = min(max((q for name, q in _runs(points) if name == s), default=0) for s in ("reinforce", "random"))
    if (gap := _lead(points, ("reinforce", queries), ("random", queries))) is None:
        return [Claim(statement, Verdict.UNTESTED, "not run")]
    seeds, tables = points["seed"].nunique(), points["table"].nunique() - 1
    basis = f"{wording.count(tables, 'table')}, {wording.count(seeds, 'seed')} of {queries:,} queries"
    found = verdict([gap]) if seeds >= FEWEST_SEEDS and queries >= FEWEST_CHILDREN else Verdict.UNTESTED
    return [Claim(statement, found, f"{_span(gap)} in validation regret on {basis}")]


def _points(cells: Cells) -> pd.DataFrame:
    """A line for each table, strategy, seed and checkpoint, and the mean over the tables wherever all have one."""
    keys, scores = ["strategy", "seed", "queries"], ["regret", "test"]
    lines = [
        (
            wording.data_name(row.dataset) + " (generated)" * row.generated,
            row.method,
            row.seed,
            int(queries or 0),
            *rest,
        )
        for cell in cells
        for row in cell.rows
        for queries, *rest in zip(*(row.series[name] for name in ("queries", *scores)), strict=True)
    ]
    points = pd.DataFrame(lines, columns=["table", *keys, *scores])
    complete = points[points.groupby(keys)["table"].transform("size") == points["table"].nunique()]
    return pd.concat([complete.groupby(keys, as_index=False)[scores].mean().assign(table=_MEAN), points])


def _runs(points: pd.DataFrame) -> list[tuple[str, int]]:
    present = set(zip(points["strategy"], points["queries"], strict=True))
    return sorted(present, key=lambda run: (run[1], list(NAMES).index(run[0])))


def _name(strategy: str, queries: int) -> str:
    return f"{NAMES[strategy]}, {wording.count(queries, 'query', 'queries')}"


def _span(gap: Interval) -> str:
    """With two decimals, since regrets are a few tenths of a point."""
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*(100 * x for x in (gap.mean, gap.low, gap.high))).replace("-", "−")


def _lead(points: pd.DataFrame, ours: tuple[str, int], theirs: tuple[str, int]) -> Interval | None:
    def regrets(strategy: str, queries: int) -> pd.Series:
        is_chosen = (points["table"] == _MEAN) & (points["strategy"] == strategy) & (points["queries"] == queries)
        return points[is_chosen].set_index("seed")["regret"]

    return mean_interval((regrets(*theirs) - regrets(*ours)).dropna().to_numpy())


def _table(points: pd.DataFrame, column: str, caption: str) -> Table:
    means = points.pivot_table(column, ["strategy", "queries"], "table", sort=False).loc[_runs(points)]
    shown = (100 * means).map(lambda value: "not run" if pd.isna(value) else f"{value:.2f}").reset_index(drop=True)
    shown.insert(0, "Strategy", [_name(*run) for run in means.index])
    return Table(f"searchers-{column}", caption, shown.rename_axis(columns=None), means.reset_index())


def _plot(points: pd.DataFrame) -> Plot:
    tables = list(points["table"].unique())
    means = points.groupby(["table", "strategy", "queries"], as_index=False)["regret"].mean()
    means = means.assign(regret=100 * means["regret"], strategy=means["strategy"].map(NAMES))
    order = [name for name in NAMES.values() if name in set(means["strategy"])]
    palette = dict(zip(NAMES.values(), sns.color_palette("colorblind"), strict=False))
    figure, axes = plots.panels(tables, 4, 2.8, 2.4)
    for panel, table in zip(axes, tables, strict=True):
        style = {"hue": "strategy", "style": "strategy", "hue_order": order, "style_order": order, "palette": palette}
        own = means[means["table"] == table]
        own = own[own["queries"] >= min(10, own["queries"].max() / 10)]
        sns.lineplot(own, x="queries", y="regret", errorbar=None, ax=panel, **style)
        plots.log_x(panel)
        panel.set(ylabel="regret (points)", ylim=(0, None))
    plots.shared_legend(figure)
    return Plot("searchers", "Mean validation regret against queries. Lower is better.", figure)
