"""The look that all plots share, and the plot of accuracies with their intervals."""

import textwrap
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.methods import LABELS

_PALETTE = sns.color_palette("colorblind")
_SLOTS = {"graphnas": 0, "graphnas-r": 1, "graphnas-s": 2, "appnp": 4, "arma": 3, "gcn": 7, "gat": 5, "hgcn": 9}
_SLOTS |= {"portfolio": 7}  # GraphNAS+ is black
_MARKERS = "os^DvPX<>*"


def theme() -> AbstractContextManager:
    style = {**sns.axes_style("whitegrid"), **sns.plotting_context("paper", font_scale=1.15)}
    return mpl.rc_context(
        {**style, "grid.color": "0.92", "lines.markersize": 7, "font.family": "DejaVu Sans", "text.parse_math": False}
    )


def colours(methods: Sequence[str]) -> dict[str, tuple[float, float, float]]:
    """By label. A method keeps its colour in every plot."""
    return {LABELS.get(m, m): _PALETTE[_SLOTS[m]] if m in _SLOTS else (0, 0, 0) for m in methods}


def markers(methods: Sequence[str]) -> dict[str, str]:
    return {LABELS.get(m, m): _MARKERS[_SLOTS.get(m, -1)] for m in methods}


def panels(
    titles: Sequence[str], across: int, width: float, height: float, sharex: bool = False, sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure with one titled panel of the given size for each title."""
    across = min(across, len(titles))
    down = -(-len(titles) // across)
    figure = Figure(figsize=(max(5.5, width * across + 1), height * down + 0.5), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, sharex=sharex, sharey=sharey).flat)
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(textwrap.fill(title, round(11 * width)))
    for spare in axes[len(titles) :]:
        spare.remove()
    return figure, axes[: len(titles)]


def log_x(panel: Axes) -> None:
    """With plain numbers, since the theme does not typeset powers."""
    panel.set_xscale("log")
    panel.xaxis.set_major_formatter("{x:,g}")
    panel.xaxis.set_minor_formatter("")


def shared_legend(figure: Figure) -> None:
    """Replace the panels' legends with one below them all."""
    entries: dict = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := panel.get_legend():
            legend.remove()
    if entries:
        figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=4, frameon=False)


def dots(panel: Axes, lines: Sequence[str], values: Mapping[str, tuple[float, float]], label: str, slot: int) -> None:
    """Draw shares in per cent, each with a bar that reaches so far either way, on the named lines."""
    panel.set_yticks(range(len(lines)), lines)
    panel.set_ylim(len(lines) - 0.5, -0.5)
    if values:
        means, reaches = ([100 * value for value in part] for part in zip(*values.values(), strict=True))
        places = [lines.index(line) for line in values]
        bars = np.minimum(reaches, [np.abs(means), 100 - np.array(means)])  # a few seeds can reach past 0 or 100
        panel.errorbar(means, places, xerr=bars, fmt=_MARKERS[slot], color=_PALETTE[slot], label=label, ms=5)


def save(figure: Figure, stem: Path) -> None:
    figure.savefig(f"{stem}.png", dpi=130, metadata={"Software": None})
    figure.set_layout_engine("none")  # laying out takes as long as drawing
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
