"""`python -m bench.speed.report TIMINGS PLOT` prints the speed tables as Markdown and draws every draw's speed-up."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from bench.report import plots
from bench.report.formats import markdown
from bench.speed.race import Result
from bench.speed.tables import data_label, tables
from bench.speed.timing import STYLES
from bench.speed.workloads import WORKLOADS
from graphnas.cli import shell
from graphnas.errors import InputError
from graphnas.search.journal import Journal


def text(results: Sequence[Result]) -> str:
    rate = max(result.dense.machine_rate for result in results)
    versions = ", ".join(dict.fromkeys(result.code for result in results))
    machine = f"Timed on {results[0].machine} ({rate / 1e9:,.0f} GFLOP/s in dense products), with graphnas {versions}."
    return "\n".join([*map(markdown, tables(results)), machine])


def plot(results: Sequence[Result]) -> Figure:
    rows = {row: [r for r in results if r.case.workload == row and r.is_complete] for row in WORKLOADS}
    points = [
        (f"{WORKLOADS[row].title}: {data_label(drawn)}", style, 1e3 * result.seconds(style), result.speed_up(style))
        for row, drawn in rows.items()
        for result in drawn
        for style in STYLES
    ]
    frame = pd.DataFrame(points, columns=["work", "style", "peer", "speed-up"])
    figure, panels = plots.panels([f"Against {style} PyG" for style in STYLES], 2, 4, 3.6, sharey=True)
    panels[1].sharex(panels[0])
    for style, panel in zip(STYLES, panels, strict=True):
        if points:
            shown = frame[frame["style"] == style]
            sns.scatterplot(shown, x="peer", y="speed-up", hue="work", style="work", palette="colorblind", ax=panel)
            panel.legend().remove()
        panel.axhline(1, color="0.4", linewidth=1)
        panel.set(xscale="log", yscale="log", xlabel="The peer's epoch (ms)", ylabel="Speed-up")
        panel.xaxis.set(major_locator=LogLocator(), major_formatter="{x:,g}")
        panel.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}×")
        panel.minorticks_off()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def report(timings: Path, picture: Path) -> None:
    """Print the tables of a timings file as Markdown, and save its plot."""
    if not (results := Journal(timings, Result).read()):
        raise InputError(f"{timings} holds no timings")
    print(text(results))
    with plots.theme():
        plot(results).savefig(picture, dpi=130, metadata={"Software": None})


if __name__ == "__main__":
    app = shell.new_app("Report on speed.")
    app.command()(report)
    shell.run(app)
