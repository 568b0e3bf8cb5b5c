"""What a winner is shown beside, so that a useless model cannot look good."""

import numpy as np
import torch

from graphnas.data.graph import Labelled
from graphnas.search.context import Search
from graphnas.search.objective import Objective
from graphnas.search.records import SearchResult
from graphnas.spaces.extended import ExtendedRecipe, ExtendedSpace
from graphnas.training.metrics import score


def majority_scores(objective: Objective, test: Labelled) -> dict[str, float]:
    """The test scores of always answering the commonest training label."""
    counts = np.bincount(objective.task.train.labels, minlength=objective.task.num_classes)
    answers = torch.from_numpy(counts).expand(len(test.nodes), -1)
    return {
        "majority_acc": score("accuracy", answers, test.labels),
        "majority_score": score(objective.settings.metric, answers, test.labels),
    }


def no_graph_model(search: Search, result: SearchResult) -> tuple[str, int | None]:
    """The description and `cut_at` of the search's best model that reads no edge, or else of the portfolio's MLP."""
    trials = [trial for trial in search.logs.trials.read() if trial.status == "ok"]
    ranked = sorted(trials, key=lambda trial: (-(trial.val_score or 0.0), trial.index))
    space = ExtendedSpace(search.objective.settings.metric)
    found = [(result.architecture, result.cut_at), *((trial.architecture, trial.cut_at) for trial in ranked)]
    starting = [(space.describe(choice), result.cut_at) for choice in space.portfolio]
    return next(model for model in (*found, *starting) if _ignores_edges(search.objective, model[0]))


def tried_the_edges(search: Search) -> bool:
    """The cheapest children come first and read no edge, so a short search may have seen nothing else."""
    trained = (trial.architecture for trial in search.logs.trials.read() if trial.status == "ok")
    return not all(_ignores_edges(search.objective, description) for description in trained)


def _ignores_edges(objective: Objective, description: str) -> bool:
    recipe = objective.parse(description)
    return isinstance(recipe, ExtendedRecipe) and recipe.layer in ("none", "dense") and recipe.diffusion == "none"
