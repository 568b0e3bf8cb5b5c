"""Arguments and options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Data = Annotated[str, Argument(metavar="DATA", help="A data set's name, a folder with nodes and edges, or an .npz.")]
SplitName = Annotated[
    str | None, Option("--split", help="semi, sup, rand, rand-semi or stratified.  [default: the data's own, if any]")
]
Epochs = Annotated[int | None, Option(min=1, help="Most epochs of one training.  [default: the model's own]")]
Patience = Annotated[
    int | None, Option(min=0, help="Stop after this many epochs without a lower validation loss; 0 never stops early.")
]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(min=1, help="Processes of one thread each.  [default: the usable cores]")]
Cores = Annotated[int | None, Option(min=1, help="Cores to use.  [default: all usable ones]")]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object on standard output and nothing else.")]
Metric = Annotated[Literal["accuracy", "macro-f1", "roc-auc"], Option(case_sensitive=False, help="What to score by.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Train on this Dask scheduler, not local workers.")]
