"""The speed tables, from results alone."""

from collections.abc import Sequence
from statistics import geometric_mean

import pandas as pd

from bench.report.section import Table
from bench.speed.race import Result
from bench.speed.timing import SIDES, STYLES, Side
from bench.speed.workloads import WIDEST, WORKLOADS


def mean_speed_up(results: Sequence[Result], style: Side) -> float:
    """The geometric mean over the cases on which both styles of the peer fitted in memory."""
    return geometric_mean(result.speed_up(style) for result in results if result.is_complete)


def data_label(results: Sequence[Result]) -> str:
    return ", ".join(dict.fromkeys(result.case.data.capitalize() for result in results))


def tables(results: Sequence[Result]) -> list[Table]:
    rows = {row: drawn for row in WORKLOADS if (drawn := [r for r in results if r.case.workload == row])}
    by_data = [
        [result for result in drawn if result.case.data == name]
        for drawn in rows.values()
        for name in dict.fromkeys(result.case.data for result in drawn)
    ]
    made = [
        _table(
            "speed",
            "Speed-up of one epoch (a training step and a validation pass) over plain and expert PyG, on one thread. "
            "Mean is the geometric mean over draws, total the ratio of summed times, and worst the lowest single draw. "
            "Draws on which the peer ran out of memory are skipped. The last column covers the draws that spend at "
            "least half of our epoch in dense products: their flops over the whole epoch's time, as a share of the "
            "machine's matrix-multiply rate.",
            [_label(drawn) | _speed_ups(drawn) | _dense_share(drawn) for drawn in rows.values()],
        ),
        _table(
            "epochs",
            "The same draws by data set: milliseconds for one epoch, and speed-ups, all as geometric means.",
            [_label(drawn) | _epochs(drawn) for drawn in by_data],
        ),
        _table(
            "memory",
            "Peak memory of the widest children, each in a fresh process, libraries and data included.",
            [_memory(result) for result in results if result.case.workload == WIDEST],
        ),
    ]
    return [table for table in made if len(table.shown)]


def _table(name: str, caption: str, lines: list[dict[str, str]]) -> Table:
    return Table(name, caption, pd.DataFrame(lines).fillna(""))


def _label(results: Sequence[Result]) -> dict[str, str]:
    skipped = sum(not result.is_complete for result in results)
    return {
        "Work": f"{WORKLOADS[results[0].case.workload].title}: {data_label(results)}",
        "Draws": f"{len(results) - skipped}" + (f" ({skipped} skipped)" if skipped else ""),
    }


def _speed_ups(results: Sequence[Result]) -> dict[str, str]:
    line, complete = {}, [result for result in results if result.is_complete]
    for style in STYLES if complete else ():
        mean, target = mean_speed_up(complete, style), WORKLOADS[results[0].case.workload].targets[style]
        total = sum(result.seconds(style) for result in complete) / sum(result.seconds("ours") for result in complete)
        line[f"Mean vs {style}"] = f"{mean:.1f}× ({'meets' if mean >= target else 'misses'} {target}×)"
        line[f"Total vs {style}"] = f"{total:.1f}×"
        line[f"Worst vs {style}"] = f"{min(result.speed_up(style) for result in complete):.1f}×"
    return line


def _dense_share(results: Sequence[Result]) -> dict[str, str]:
    dense = [result for result in results if result.dense.seconds >= result.seconds("ours") / 2]
    shares = [result.dense.flops / result.seconds("ours") / result.dense.machine_rate for result in dense]
    return {"Multiply rate": f"{geometric_mean(shares):.0%} ({len(dense)} of {len(results)})" if dense else "none"}


def _epochs(results: Sequence[Result]) -> dict[str, str]:
    if not (complete := [result for result in results if result.is_complete]):
        return {}
    times = {side.capitalize(): f"{1e3 * geometric_mean(r.seconds(side) for r in complete):,.1f}" for side in SIDES}
    return times | {f"vs {style}": f"{mean_speed_up(complete, style):.1f}×" for style in STYLES}


def _memory(result: Result) -> dict[str, str]:
    peaks = {side: timing.peak_bytes for side, timing in result.timings.items()}
    line = {"Child": result.case.description, "Data": f"{data_label([result])} {result.case.split}"}
    for side in SIDES:
        line[side.capitalize()] = (
            f"{peaks[side] / 1e9:.2f} GB" if side in peaks else f"over {result.peer_memory / 1e9:.1f} GB"
        )
    leaner = min((peaks[style] for style in STYLES if style in peaks), default=None)
    return line | {"Ours / leaner peer": f"{peaks['ours'] / leaner:.2f}" if leaner else ""}
