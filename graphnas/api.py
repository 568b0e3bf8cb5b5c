"""What `import graphnas` offers. Heavy imports wait for a call, so that the commands start at once."""

import random
import time
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from graphnas.data.layout import Layout
from graphnas.errors import Fault, InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from graphnas.model.module import Model


@dataclass(frozen=True, eq=False)
class Result:
    """A finished search. `summary` holds the scores that `graphnas search` prints; `trials` a row a child."""

    architecture: str
    val_acc: float
    test_acc: float | None
    summary: dict[str, Any] = field(repr=False)
    trials: DataFrame = field(repr=False)
    model: Model = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    """How the data was understood."""


def search(
    data: Any,
    budget: float | str | None = None,
    *,
    out: str | Path | None = None,
    space: str | None = None,
    split: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Result:
    """Find and train the best network for `data`: a PyG `Data`, a path, or a data set's name.

    `budget` is seconds or a text such as "5m", and by default ten minutes. `out` keeps the logs, the model and the
    report, and lets the same call continue the search. `options` are the command's other flags, such as `samples`,
    `metric`, `seed`, `epochs` or `label_column`. Training runs in worker processes, so the caller's seeds and thread
    settings are left alone.
    """
    started = time.time()
    from pydantic import ValidationError

    from graphnas.search.executor import open_executor
    from graphnas.search.settings import SearchSettings, parse_duration
    from graphnas.training.settings import TrainSettings

    def take(names: Any) -> dict[str, Any]:
        return {name: value for name in names if (value := options.pop(name, None)) is not None}

    seconds = parse_duration(budget) if isinstance(budget, str) else budget
    try:
        settings = SearchSettings(**take(SearchSettings.model_fields), budget=seconds)
        training = TrainSettings(**take(TrainSettings.model_fields))
    except ValidationError as error:
        name, value, reason = Fault.of(error)
        raise InputError(f"{name}={value!r}: {reason}") from None
    layout, shape = Layout(**take(flag.name for flag in fields(Layout))), take(("layers", "cell_nodes", "cells"))
    if options:
        raise InputError(f"graphnas.search has no option {min(options)!r}")
    shape = {name.removeprefix("cell_"): size for name, size in shape.items()}
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())  # rich draws from it as it is imported
        folder = Path(stack.enter_context(TemporaryDirectory()) if out is None else out).expanduser()
        executor = stack.enter_context(open_executor(workers, scheduler, training.device))
        from pandas import DataFrame

        from graphnas.data.load import load_dataset
        from graphnas.model.job import search_and_save
        from graphnas.search.records import read_trials

        dataset = load_dataset(data, layout)
        how = {"space": space, "shape": shape, "started": started}
        found = search_and_save(dataset, split, folder, executor, settings, training, progress=progress, **how)
        trials = DataFrame([trial.model_dump(exclude={"version", "choice", "rungs"}) for trial in read_trials(folder)])
        trials.insert(0, "index", trials.pop("index"))
        scores = found.val_acc, found.test_acc, found.summary()
        return Result(found.architecture, *scores, trials, load(folder), dataset.notes)


def load(folder: str | Path) -> Model:
    """The model that a search saved in `folder`, in evaluation mode."""
    from graphnas.model.module import Model

    return Model.load(Path(folder).expanduser())
