import numpy as np
import pytest
from helpers import random_graph
from hypothesis import given
from hypothesis import strategies as st

from graphnas.data.graph import Labelled, Task
from graphnas.errors import InputError
from graphnas.spaces.descriptions import parse
from graphnas.spaces.extended import ExtendedSpace
from graphnas.spaces.portfolio import PORTFOLIO
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

SPACE = ExtendedSpace("macro-f1")
TASK = Task(random_graph(sparse=True), 3, *(Labelled(nodes, nodes % 3) for nodes in np.split(np.arange(30), 2)))
choices = st.tuples(*(st.integers(0, len(decision.options) - 1) for decision in SPACE.decisions))


@given(choices)
def test_every_choice_is_described_completely_and_trains(choice):
    description = SPACE.describe(choice)
    recipe = parse(description)
    assert recipe.description == description
    for decision, position in zip(SPACE.decisions, choice, strict=True):
        if f",{decision.name}=" in description or decision.name in ("layer", "diffusion", "consistency", "dropout"):
            assert getattr(recipe, decision.name) == decision.options[position]
    assert fit(parse(description, hidden=8), TASK, TrainSettings(epochs=2), 0).outcome.status == "ok"


@pytest.mark.parametrize("estimator", ["ns", "cvd"])
def test_the_portfolio_trains_in_sampled_batches(estimator):
    settings = TrainSettings(epochs=2, estimator=estimator, preprocess=True, batch_size=8)
    for choice in SPACE.portfolio:
        assert fit(parse(SPACE.describe(choice)), TASK, settings, 0).outcome.status == "ok"


def test_a_class_without_training_nodes_does_not_dominate_a_balanced_loss():
    labels = np.where(TASK.val.nodes == 29, 3, TASK.val.labels)
    task = Task(TASK.graph, 4, TASK.train, Labelled(TASK.val.nodes, labels))
    plain, balanced = (fit(parse(f"extended,balanced={on}"), task, TrainSettings(epochs=9), 0) for on in (0, 1))
    assert balanced.outcome.val_loss == pytest.approx(plain.outcome.val_loss)  # the three other classes are of one size


def test_idle_decisions_leave_no_trace():
    mlp = SPACE.portfolio[0]
    idle = {"depth", "heads", "skip", "diffuse", "hops", "teleport", "draws", "temperature"}
    for place, decision in enumerate(SPACE.decisions):
        other = (*mlp[:place], (mlp[place] + 1) % len(decision.options), *mlp[place + 1 :])
        assert (SPACE.describe(other) == SPACE.describe(mlp)) == (decision.name in idle)


@pytest.mark.parametrize(("metric", "balanced"), [("accuracy", False), ("macro-f1", True), ("roc-auc", True)])
def test_the_portfolio_lies_in_the_space(metric, balanced):
    space = ExtendedSpace(metric)
    for settings, choice in zip(PORTFOLIO.values(), space.portfolio, strict=True):
        assert dict(parse(space.describe(choice))).items() >= (settings | {"balanced": balanced}).items()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("hops=3", "hops=3 has no effect without diffusion"),
        ("layer=gcn,heads=2", "without an attention layer"),
        ("layer=gat,heads=3", "shared evenly"),
        ("layer=lstm", "layer=lstm"),
        ("gcn", "only key=value"),
        ("width=8", "no setting 'width'"),
    ],
)
def test_bad_descriptions_name_the_cause(settings, message):
    with pytest.raises(InputError, match=message):
        parse(f"extended,{settings}")
