"""What a search keeps in its folder."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from graphnas.search.journal import Journal, Row, parse_row
from graphnas.spaces.space import Choice
from graphnas.training.outcome import Status
from graphnas.training.settings import Metric

RESULT = "result.json"


class Run(Row):
    """One finished training. Scores are None unless the status is `ok`."""

    architecture: str
    status: Status | Literal["out_of_time"]
    val_acc: float | None = None
    val_score: float | None = None
    val_loss: float | None = None
    seed: int
    epochs: int = 0
    cut_at: int | None = None
    """The epochs that the time budget left to this model, if it was cut short."""
    parameters: int = 0
    seconds: float = 0.0
    seconds_per_epoch: float = 0.0
    elapsed: float = 0.0
    """The search's clock when it finished, over all sittings."""


class Trial(Run):
    """A child of the search."""

    index: int
    choice: Choice
    cost: float = 0.0
    """Computed seconds of the epochs that it ran."""
    rungs: dict[int, float] = Field(default_factory=dict)
    """Its score at each rung of successive halving that it reached."""
    halved: bool = False


class ScoredRun(Run):
    """A training of the winner, scored on the test nodes."""

    test_acc: float | None = None
    test_score: float | None = None
    test_set: str
    class_counts: list[tuple[int, int, int]] = Field(default_factory=list)
    """For each class: its test nodes, the answers that named it, and the right ones among those."""


class SearchResult(Row):
    """Validation scores are means over the winner's retrainings, and test scores over fresh seeds."""

    architecture: str
    val_acc: float
    val_score: float
    test_acc: float | None = None
    test_score: float | None = None
    test_acc_deviation: float | None = None
    metric: Metric = "accuracy"
    no_graph_acc: float | None = None
    no_graph_score: float | None = None
    majority_acc: float | None = None
    majority_score: float | None = None
    """Test scores of a model that ignores the edges, and of always answering the commonest class."""
    trials: int
    failed: int
    top_k: int
    repeats: int
    seeds: int
    failed_seeds: int = 0
    cut_at: int | None = None
    """The epochs that the time budget left to the winner, if it was cut short."""
    cuts: dict[int, int] = Field(default_factory=dict)
    samples: int | None = None
    budget: float | None = None
    seconds: float = 0.0

    def summary(self) -> dict[str, Any]:
        """What a user is shown. Scores in the metric are left out when they repeat the accuracies."""
        repeated = {name for name in type(self).model_fields if name.endswith("_score") and self.metric == "accuracy"}
        hidden = {"version", "samples", "budget", "cuts"} | (set() if self.cut_at else {"cut_at"})
        return self.model_dump(exclude=hidden | repeated)


class Logs:
    def __init__(self, folder: Path) -> None:
        self.trials = Journal(folder / "trials.jsonl", Trial)
        self.finalists = Journal(folder / "finalists.jsonl", Run)
        self.tests = Journal(folder / "tests.jsonl", ScoredRun)

    def elapsed(self) -> float:
        runs = [*self.trials.read(), *self.finalists.read(), *self.tests.read()]
        return max((run.elapsed for run in runs), default=0.0)


def read_trials(folder: Path) -> list[Trial]:
    """A search's trials in index order. The file has them in the order in which they finished."""
    return sorted(Logs(folder).trials.read(), key=lambda trial: trial.index)


def read_result(folder: Path) -> SearchResult | None:
    path = folder / RESULT
    return parse_row(path.read_bytes(), SearchResult, str(path)) if path.exists() else None
