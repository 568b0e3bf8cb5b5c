"""`graphnas search`."""

import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from graphnas.cli import options, shell
from graphnas.cli.layout import with_layout_flags
from graphnas.cli.training import with_training_flags
from graphnas.data.layout import Layout
from graphnas.errors import Fault, InputError

if TYPE_CHECKING:
    from graphnas.search.records import SearchResult
    from graphnas.training.settings import TrainSettings

_GROWS = "[default: grows with the search, up to {}]"


@with_layout_flags
@with_training_flags
def search(
    data: options.Data,
    out: Annotated[Path, Option(help="The folder for the logs and the model. A rerun continues the search.")],
    space: Annotated[str | None, Option(help="extended, macro, cell or simple.  [default: extended]")] = None,
    strategy: Annotated[str, Option(help="surrogate, reinforce, random, tpe, evolution or portfolio.")] = "surrogate",
    samples: Annotated[int | None, Option(help="Children to train. Alone, it sets no time limit.")] = None,
    budget: Annotated[str | None, Option(help="Time for the whole command: 90s, 1h30m.  [default: 10m]")] = None,
    top_k: Annotated[int | None, Option(help=f"Best children to retrain.  {_GROWS.format(5)}")] = None,
    repeats: Annotated[int | None, Option(help=f"Retrainings of each.  {_GROWS.format(20)}")] = None,
    seeds: Annotated[int | None, Option(help=f"Fresh seeds that test the winner.  {_GROWS.format(10)}")] = None,
    window: Annotated[int | None, Option(help="Children proposed ahead of their rewards.  [default: 16 or 32]")] = None,
    layers: Annotated[int | None, Option(min=1, max=64, help="Macro or simple layers.  [default: 2]")] = None,
    grow: Annotated[bool, Option("--grow", help="Search the macro space one layer at a time.")] = False,
    cell_nodes: Annotated[int | None, Option(min=1, max=64, help="Nodes in a cell.  [default: 2]")] = None,
    cells: Annotated[int | None, Option(min=1, max=64, help="Cells in a network.  [default: 2]")] = None,
    split: options.SplitName = None,
    child_epochs: Annotated[int | None, Option(help="--epochs for children only; finalists train in full.")] = None,
    child_patience: Annotated[int | None, Option(help="--patience for children only.")] = None,
    thrifty: Annotated[bool, Option(help="Weigh cost and stop poor children early (not reinforce or random).")] = True,
    cuts: Annotated[str, Option(help="TRIAL:EPOCHS,... as a budgeted search gives them under `replay`.")] = "",
    metric: Annotated[
        Literal["accuracy", "macro-f1", "roc-auc"] | None,
        Option(case_sensitive=False, help="What to score by.  [default: accuracy; macro-f1 if a class has over 2/3]"),
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
    *,
    training: TrainSettings,
    layout: Layout,
) -> None:
    """Find the best network for a graph, by validation labels alone, and then test it."""
    started = time.time()
    from pydantic import ValidationError

    from graphnas.search.executor import open_executor
    from graphnas.search.settings import SearchSettings, parse_duration

    if metric:
        training = training.model_copy(update={"metric": metric})
    try:
        settings = SearchSettings(
            strategy=strategy,
            samples=samples,
            budget=None if budget is None else parse_duration(budget),
            top_k=top_k,
            repeats=repeats,
            seeds=seeds,
            window=window,
            seed=seed,
            child_epochs=child_epochs,
            child_patience=child_patience,
            thrifty=thrifty,
            cuts=_parse_cuts(cuts),
        )
    except ValidationError as error:
        field, value, reason = Fault.of(error)
        raise InputError(f"--{field.replace('_', '-')} {value}: {reason}") from None
    shape = {name: size for name, size in (("layers", layers), ("nodes", cell_nodes), ("cells", cells)) if size}
    # First, so that the workers start while torch loads here.
    with open_executor(workers, scheduler, training.device) as executor:
        from graphnas.data.load import load_dataset
        from graphnas.model.job import search_and_save

        result = search_and_save(
            load_dataset(data, layout),
            split,
            out,
            executor,
            settings,
            training,
            space=space,
            shape=shape,
            layer_by_layer=grow,
            progress=True,
            started=started,
        )
    print(f"Saved the model and report.html in {out}", file=sys.stderr)
    shell.print_summary(_summary(result, can_replay=not grow), as_json)


def _parse_cuts(text: str) -> dict[int, int]:
    if text and not re.fullmatch(r"\d+:\d+(,\d+:\d+)*", text):
        raise InputError(f"--cuts takes pairs such as 3:120,7:0, not {text!r}")
    return {int(trial): int(epochs) for trial, epochs in re.findall(r"(\d+):(\d+)", text)}


def _summary(result: SearchResult, can_replay: bool) -> dict[str, Any]:
    summary = result.summary()
    if result.budget and can_replay:
        cuts = ",".join(f"{trial}:{epochs}" for trial, epochs in result.cuts.items())
        flags = f"--samples {result.trials} --top-k {result.top_k} --repeats {result.repeats} --seeds {result.seeds}"
        summary["replay"] = f"{flags} --cuts {cuts}" if cuts else flags
    return summary
