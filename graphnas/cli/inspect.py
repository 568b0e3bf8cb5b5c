"""`graphnas inspect`."""

from graphnas.cli import options, shell


def inspect(
    data: options.Data, split: options.SplitName = None, seed: options.Seed = 0, as_json: options.AsJson = False
) -> None:
    """Show what was understood of a graph, without training anything."""
    from graphnas.data.load import load_dataset
    from graphnas.data.summary import summarise

    shell.print_summary(summarise(load_dataset(data), split, seed), as_json)
