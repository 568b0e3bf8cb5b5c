"""A search on one self-contained HTML page."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from graphnas.data.graph import Dataset, Split
from graphnas.search.records import ScoredRun, SearchResult, Trial

REPORT = "report.html"
MOST_DOTS = 2000


class ClassScores(NamedTuple):
    name: str
    nodes: int
    precision: float | None
    recall: float | None
    f1: float | None


def render_report(
    dataset: Dataset, split: Split, trials: Sequence[Trial], result: SearchResult, run: ScoredRun, caution: str | None
) -> str:
    """`run` is the training that was saved. A `caution` replaces any verdict on the winner."""
    templates = Environment(
        loader=PackageLoader("graphnas.model", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["percent"] = lambda share: "–" if share is None else f"{100 * share:.1f}"
    templates.filters["count"] = "{:,}".format
    classes = [
        ClassScores(name, nodes, _share(hits, answers), _share(hits, nodes), _share(2 * hits, nodes + answers))
        for name, (nodes, answers, hits) in zip(dataset.class_names, run.class_counts, strict=True)
    ]
    page = templates.get_template("report.html.jinja")
    return page.render(
        dataset=dataset, split=split, result=result, run=run, classes=classes, curve=_curve(trials), caution=caution
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _curve(trials: Sequence[Trial]) -> dict[str, Any]:
    """Validation scores against seconds, with positions from 0 to 100. The worst tenth may lie below the axis."""
    points = sorted((trial.elapsed, 100 * trial.val_score) for trial in trials if trial.val_score is not None)
    seconds, scores = np.transpose(points)
    across, up = _ticks(0, seconds[-1]), _ticks(np.quantile(scores, 0.1, method="lower"), scores.max())

    def place(values: Any, ticks: list[float]) -> list[float]:
        return (100 * (np.array(values) - ticks[0]) / (ticks[-1] - ticks[0])).round(2).tolist()

    x, y = place(seconds, across), place(scores, up)
    best = list(accumulate(y, max))
    return {
        "dots": [dot for dot in zip(x, y, strict=True) if dot[1] >= 0][:: math.ceil(len(x) / MOST_DOTS)],
        "steps": [(x[i], max(0, y[i])) for i in range(len(x)) if i == 0 or best[i] > best[i - 1]],
        "end": x[-1],
        "across": list(zip(across, place(across, across), strict=True)),
        "up": list(zip(up, place(up, up), strict=True)),
    }


def _ticks(low: float, high: float) -> list[float]:
    """At least two round numbers, which enclose the range."""
    rough = max(high - low, 1) / 5
    step = next(size for digit in (1, 2, 5, 10) if (size := digit * 10.0 ** math.floor(math.log10(rough))) >= rough)
    last = math.ceil(high / step)
    return [i * step for i in range(min(math.floor(low / step), last - 1), last + 1)]
