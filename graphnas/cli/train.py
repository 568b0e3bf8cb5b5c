"""`graphnas train`."""

import statistics
import sys
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from graphnas.cli import options
from graphnas.cli.layout import with_layout_flags
from graphnas.cli.shell import print_summary
from graphnas.cli.training import with_training_flags
from graphnas.data.layout import Layout
from graphnas.errors import InputError

if TYPE_CHECKING:
    from graphnas.training.outcome import Outcome
    from graphnas.training.settings import TrainSettings

_FAILURES = {
    "diverged": "the training diverged: its loss is not finite. Try a lower --lr",
    "out_of_memory": "this model would not fit in memory on this graph. Try a narrower one, or --estimator ns",
}


@with_layout_flags
@with_training_flags
def train(
    data: options.Data,
    arch: Annotated[str, Option(metavar="DESCRIPTION", help="The model, such as 1,gcn,2,gat_4,add,relu,hidden=64.")],
    split: options.SplitName = None,
    hidden: Annotated[int | None, Option(help="Hidden width, where the description has that setting.")] = None,
    lr: Annotated[float | None, Option(help="Adam's learning rate.")] = None,
    dropout: Annotated[float | None, Option(help="Dropout rate.")] = None,
    weight_decay: Annotated[float | None, Option(help="L2 rate.")] = None,
    metric: options.Metric = "accuracy",
    seeds: Annotated[int, Option(min=1, help="Train this many times, with seeds counting up from --seed.")] = 1,
    seed: options.Seed = 0,
    workers: options.Cores = None,
    as_json: options.AsJson = False,
    *,
    training: TrainSettings,
    layout: Layout,
) -> None:
    """Train one described model and score it at its epoch of lowest validation loss.

    Flags override the description's key=value settings.
    """
    from graphnas.data.load import load_dataset
    from graphnas.data.splits import make_split, split_name
    from graphnas.spaces.descriptions import parse
    from graphnas.training.cost import estimate
    from graphnas.training.process import tune_process
    from graphnas.training.scoring import train_and_test

    tune_process(workers)
    recipe = parse(arch, hidden=hidden, lr=lr, dropout=dropout, weight_decay=weight_decay)
    settings = training.model_copy(update={"metric": metric})
    dataset = load_dataset(data, layout)
    outcomes = []
    for run in range(seed, seed + seeds):
        parts = make_split(dataset, split, run)
        task = dataset.task(parts)
        plan = estimate(recipe, task, settings).plan
        if run == seed:
            unused = " The first layer is not a linear aggregation, so nothing is preprocessed."
            note = unused if settings.preprocess and not plan.preprocessed else ""
            print(f"Estimator: {plan}.{note}", file=sys.stderr)
        outcome = train_and_test(recipe, task, dataset.labelled(parts.test), settings, run)
        if outcome.status != "ok":
            raise InputError(f"with seed {run}, {_FAILURES[outcome.status]}")
        outcomes.append(outcome)
    setup = {"dataset": dataset.name, "split": split_name(dataset, split), "architecture": recipe.description}
    print_summary(setup | {"estimator": plan.name} | _summarise(outcomes, metric), as_json)


def _summarise(outcomes: list[Outcome], metric: str) -> dict[str, Any]:
    def each(key: str) -> list[float]:
        return [getattr(outcome, key) for outcome in outcomes]

    def mean(key: str) -> float:
        return statistics.mean(each(key))

    other = {"metric": metric, "val_score": mean("val_score"), "test_score": mean("test_score")}
    return {
        "seeds": len(outcomes),
        "val_acc": mean("val_acc"),
        "test_acc": mean("test_acc"),
        "test_acc_deviation": statistics.stdev(each("test_acc")) if len(outcomes) > 1 else None,
        **(other if metric != "accuracy" else {}),
        "epochs": mean("epochs"),
        "seconds_per_epoch": statistics.median(each("seconds_per_epoch")),
        "parameters": outcomes[0].parameters,
    }
