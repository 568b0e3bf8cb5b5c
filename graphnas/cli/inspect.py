"""`graphnas inspect`."""

from graphnas.cli import options, shell
from graphnas.cli.layout import with_layout_flags
from graphnas.data.layout import Layout
from graphnas.data.text import listed


@with_layout_flags
def inspect(
    data: options.Data,
    split: options.SplitName = None,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
    *,
    layout: Layout,
) -> None:
    """Show what was understood of a graph, without training anything."""
    from graphnas.data.load import load_dataset
    from graphnas.data.summary import summarise

    summary = summarise(load_dataset(data, layout), split, seed)
    if as_json:
        shell.print_summary(summary, as_json)
        return
    notes, columns = summary.pop("notes"), summary.pop("columns")
    summary["class_counts"] = listed(f"{name}: {count}" for name, count in summary["class_counts"].items())
    shell.print_summary(summary | {f"columns: {role}": listed(names) for role, names in columns.items()}, as_json)
    print("", *notes, sep="\n")
