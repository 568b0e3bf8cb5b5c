"""A search that leaves its winner in its folder, ready for use."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from graphnas.data.graph import Dataset, Split
from graphnas.data.splits import make_split
from graphnas.errors import InputError
from graphnas.files import write_file
from graphnas.model.manifest import MANIFEST, WEIGHTS, Manifest, read_model, write_model
from graphnas.model.report import REPORT, render_report
from graphnas.search.context import Search
from graphnas.search.executor import Executor
from graphnas.search.folder import claimed_settings
from graphnas.search.job import search_dataset
from graphnas.search.records import ScoredRun, SearchResult
from graphnas.search.settings import SearchSettings
from graphnas.search.yardsticks import tried_the_edges
from graphnas.training.settings import Metric, TrainSettings

IMBALANCED_SHARE = 2 / 3
"""When one class has more of the training nodes than this, accuracy rewards always answering it."""
_EDGES_UNTRIED = "The search ended before any model that reads the edges was trained. Continue it with a larger budget."


def default_metric(dataset: Dataset, split: Split) -> Metric:
    largest = np.bincount(dataset.labels[split.train]).max()
    return "macro-f1" if largest > IMBALANCED_SHARE * len(split.train) else "accuracy"


def search_and_save(
    dataset: Dataset,
    split_name: str | None,
    folder: Path,
    executor: Executor,
    settings: SearchSettings,
    training: TrainSettings,
    *,
    progress: bool,
    **options: Any,
) -> SearchResult:
    """`search_dataset`, which takes the `options`. Unless `training` was given a metric, the labels choose it."""
    if progress and dataset.encoding and dataset.notes:
        print(*dataset.notes, sep="\n", file=sys.stderr)
    split = make_split(dataset, split_name, settings.seed)
    _check_nothing_is_lost(folder)
    if "metric" not in training.model_fields_set:
        training = training.model_copy(update={"metric": default_metric(dataset, split)})
    if training.metric == "roc-auc":
        _check_both_sets_can_be_ranked(dataset, split)

    def keep(search: Search, result: SearchResult, run: ScoredRun, weights: Callable[[], bytes]) -> None:
        manifest = Manifest(
            architecture=run.architecture,
            features=dataset.graph.num_features,
            class_names=dataset.class_names,
            origin=f"seed {run.seed}, {run.epochs} epochs, data {search.objective.task.fingerprint}",
            encoding=dataset.encoding,
        )
        earlier, content = _saved_model(folder)
        is_saved = earlier and (earlier.architecture, earlier.origin) == (manifest.architecture, manifest.origin)
        write_model(folder, manifest, content if is_saved else weights())
        caution = None if tried_the_edges(search) else _EDGES_UNTRIED
        page = render_report(dataset, split, search.logs.trials.read(), result, run, caution)
        write_file(folder / REPORT, page.encode())
        if caution:
            logging.getLogger("graphnas").warning(caution)

    return search_dataset(dataset, split, folder, executor, settings, training, keep=keep, progress=progress, **options)


def _check_both_sets_can_be_ranked(dataset: Dataset, split: Split) -> None:
    """Now, or a test set of one class would come to light only when the search is over."""
    for role, nodes in (("validation", split.val), ("test", split.test)):
        if len(present := np.unique(dataset.labels[nodes])) == 1:
            name = dataset.class_names[present[0]]
            raise InputError(f"ROC-AUC needs two classes, but every {role} node is {name!r}; choose another --metric")


def _saved_model(folder: Path) -> tuple[Manifest | None, bytes]:
    try:
        return read_model(folder)
    except InputError:
        return None, b""


def _check_nothing_is_lost(folder: Path) -> None:
    earlier, _ = _saved_model(folder)
    is_ours = claimed_settings(folder) and (earlier is None or earlier.origin)
    if not is_ours and (taken := [name for name in (WEIGHTS, MANIFEST, REPORT) if (folder / name).exists()]):
        raise InputError(f"{folder / taken[0]} does not come from this search and would be lost; choose another folder")
