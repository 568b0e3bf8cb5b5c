"""The flags that say how to train, shared by `train` and `search`."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from graphnas.cli import options
from graphnas.cli.flags import flag_group, signature_of
from graphnas.errors import InputError

if TYPE_CHECKING:
    from graphnas.training.settings import TrainSettings

_ESTIMATOR = "How to aggregate. auto is exact if that fits in memory, else cvd --preprocess."


def _settings(
    epochs: options.Epochs = None,
    patience: options.Patience = None,
    estimator: Annotated[
        Literal["auto", "exact", "ns", "is", "cv", "cvd"], Option(case_sensitive=False, help=_ESTIMATOR)
    ] = "auto",
    fanout: Annotated[int, Option(min=1, max=10**9, help="Edges that a sampling estimator draws for each node.")] = 2,
    batch_size: Annotated[
        int | None, Option(min=1, help="Training nodes in a step.  [default: all if exact, else 1000]")
    ] = None,
    preprocess: Annotated[
        bool, Option("--preprocess", help="Aggregate the features once, if the first layer is linear.")
    ] = False,
    memory: Annotated[
        float | None, Option(min=0.001, max=1e6, metavar="GB", help="Most memory for one training, beyond the graph's.")
    ] = None,
    device: options.Device = "cpu",
) -> TrainSettings:
    from graphnas.training.settings import TrainSettings

    if memory is not None and math.isnan(memory):
        raise InputError("--memory takes a number of gigabytes, not nan")
    return TrainSettings(
        epochs=epochs,
        patience=patience,
        estimator=estimator,
        fanout=fanout,
        batch_size=batch_size,
        preprocess=preprocess,
        memory_limit=None if memory is None else round(memory * 1e9),
        device=device.lower(),
    )


with_training_flags = flag_group("training", _settings, signature_of(_settings))
