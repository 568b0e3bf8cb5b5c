"""A whole search of a data set, from the name of a space to the winner's test score."""

import inspect
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from graphnas.data.graph import Dataset, Split
from graphnas.errors import InputError
from graphnas.search import driver, grow, regime
from graphnas.search.executor import Executor
from graphnas.search.folder import claimed_settings
from graphnas.search.objective import Objective
from graphnas.search.records import SearchResult
from graphnas.search.settings import SearchSettings
from graphnas.search.winner import Keep, score_winner
from graphnas.spaces.catalogue import SPACES
from graphnas.spaces.space import Space
from graphnas.training.settings import Metric, TrainSettings


def make_space(name: str, shape: Mapping[str, int], metric: Metric = "accuracy") -> Space:
    """`shape` holds the space's own arguments, such as `layers`."""
    if name.lower() not in SPACES:
        raise InputError(f"there is no space {name!r}; the spaces are {', '.join(SPACES)}")
    factory = SPACES[name.lower()]
    arguments = inspect.signature(factory).parameters.keys()
    for part, count in shape.items():
        if part not in arguments:
            others = " or ".join(other for other in SPACES if part in inspect.signature(SPACES[other]).parameters)
            raise InputError(f"the number of {part} cannot be set in the {name} space; choose --space {others}")
        if count < 1:
            raise InputError(f"the number of {part} must be at least 1, not {count}")
    return factory(**shape, metric=metric) if "metric" in arguments else factory(**shape)


def search_dataset(
    dataset: Dataset,
    split: Split,
    folder: Path,
    executor: Executor,
    settings: SearchSettings,
    training: TrainSettings,
    *,
    space: str | None = None,
    shape: Mapping[str, int] | None = None,
    layer_by_layer: bool = False,
    progress: bool = False,
    started: float | None = None,
    keep: Keep | None = None,
) -> SearchResult:
    """Search on the training and validation labels, then score the winner on the test nodes."""
    shape = shape or {}
    space = space or ("macro" if layer_by_layer else "extended")
    search = partial(driver.run_search, make_space(space, shape, training.metric))
    if layer_by_layer:
        if space.lower() != "macro":
            raise InputError(f"only the macro space can be grown layer by layer, not {space}")
        search = partial(grow.grow, shape.get("layers", 2))
    task = dataset.task(split)
    objective = Objective(task, regime.settle(training, task, claimed_settings(folder)))
    if progress:
        print(regime.describe(objective.settings), file=sys.stderr)
    finish = partial(score_winner, test=dataset.labelled(split.test), keep=keep)
    return search(objective, settings, folder, executor, progress=progress, started=started, finish=finish)
