"""Plans and results as text for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any


def plan_text(summary: Mapping[str, Any]) -> str:
    parts, estimate = summary["plan"], summary["estimate"]
    lines = [(p["part"], f"{p['done']:,}", f"{p['to_do']:,}", _duration(p["seconds"])) for p in parts]
    total = (
        f"Estimated time: {_duration(estimate['seconds'])} with {estimate['workers']} at work "
        f"({_duration(estimate['core_seconds'])} on one core). It is computed from model sizes, and is rough."
    )
    limit = f"\nWhat is left after {summary['minutes']:g} minutes waits for the next run." if summary["minutes"] else ""
    return f"{_table([('Plan', 'done', 'to do', 'one core'), *lines])}\n{total}{limit}"


def results_text(summary: Mapping[str, Any], experiment: str) -> str:
    """One experiment's entries, and where to find the rest."""
    lines = [
        (
            f"{r['dataset']} {r['split']}",
            r["method"] + (" (recorded search)" if r["search"] == "recorded" else ""),
            " ± ".join(f"{100 * r[key]:.1f}" for key in ("mean", "deviation") if r[key] is not None) or "failed",
            str(r["seeds"]),
        )
        for r in summary.get("results", ())
        if r["experiment"] == experiment
    ]
    notes = {
        "failed": "{} trainings failed, and are in no mean.",
        "conflicts": "{} rows were left out for later runs of the same training.",
        "set_aside": "{} entries were set aside for other setups of the same method.",
        "report": "Report: {}",
    }
    table = [_table([("Data", "Method", "Test accuracy", "Seeds"), *lines])] if lines else []
    return "\n".join(table + [note.format(summary[key]) for key, note in notes.items() if summary.get(key)])


def forecast_text(summary: Mapping[str, Any]) -> str:
    lines = [(str(e["cores"]), _duration(e["seconds"]), f"{e['busy']:.0%}") for e in summary["estimates"]]
    return (
        f"{_table([('Cores', 'Estimate', 'Busy'), *lines])}\n"
        f"Of the {_duration(summary['core_seconds'])} of work, {summary['recorded']:.0%} rests on recorded times and "
        "the rest on model sizes. It assumes cores as fast as the recorded ones, and no time lost in the network."
    )


def _table(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"
