"""Figure 3: accuracy against the number of training nodes."""

import pandas as pd
import seaborn as sns

from bench.cells import Cells
from bench.methods import BASELINES, LABELS
from bench.report import plots, wording
from bench.report.accuracy import Grid
from bench.report.claims import leads
from bench.report.section import Claim, Plot, Section
from bench.statistics import interval

_LEADS_ABOVE = 3000


def section(cells: Cells) -> Section:
    table = Grid.of(cells).table("figure3", "The figures behind Figure 3.")
    text = "The sup winner and tunings, retrained on rand splits with fewer training nodes."
    return Section("Figure 3: training size", text, [table], [_plot(cells)])


def claims(cells: Cells) -> list[Claim]:
    pubmed = cells.where(dataset="pubmed")
    pairs = {
        f"{BASELINES[name]} at {size:,}": (
            pubmed.one(train_size=size, method="graphnas"),
            pubmed.one(train_size=size, method=name),
        )
        for size in pubmed.values("train_size")
        if (size or 0) > _LEADS_ABOVE
        for name in ("appnp", "arma")
    }
    return [leads(f"Above {_LEADS_ABOVE:,} Pubmed training nodes, GraphNAS beats APPNP and ARMA", pairs)]


def _plot(cells: Cells) -> Plot:
    datasets, methods = cells.values("dataset"), wording.in_order(cells.values("method"), LABELS)
    figure, axes = plots.panels([wording.data_name(name) for name in datasets], 3, 5, 3.4)
    colours, markers = plots.colours(methods), plots.markers(methods)
    for panel, dataset in zip(axes, datasets, strict=True):
        points = pd.DataFrame(
            [
                (
                    c.first.train_size,
                    wording.method_name(c.first.method),
                    100 * c.mean,
                    (i := interval(c)) and i.reach(),
                )
                for c in cells.where(dataset=dataset)
                if c.mean is not None
            ],
            columns=["size", "method", "mean", "reach"],
        ).astype({"reach": float})
        for method, line in points.groupby("method"):
            sns.lineplot(
                line, x="size", y="mean", label=method, color=colours[method], marker=markers[method], ax=panel
            )
            low, high = line["mean"] - 100 * line["reach"], line["mean"] + 100 * line["reach"]
            panel.fill_between(
                line["size"], low.clip(0), high.clip(upper=100), color=colours[method], alpha=0.12, linewidth=0
            )
        panel.set(xlabel="training nodes", ylabel="test accuracy (%)")
    plots.shared_legend(figure)
    return Plot("figure3", "Mean test accuracy, with 95% intervals where there are several seeds.", figure)
