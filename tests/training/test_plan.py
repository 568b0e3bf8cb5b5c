"""The choice between exact and sampled training."""

import json

import pytest
from helpers import GAT, GCN, run, run_json

from baselines import catalogue
from graphnas.data.load import load_dataset
from graphnas.errors import InputError
from graphnas.search import regime
from graphnas.spaces.descriptions import parse
from graphnas.training import device
from graphnas.training.cost import estimate
from graphnas.training.settings import TrainSettings

NAME = "synthetic:nodes=20000,degree=20,features=16,classes=3"


@pytest.fixture(scope="module")
def task():
    data = load_dataset(NAME)
    return data.task(data.own_split)


def cost_of(description, task, **settings):
    return estimate(parse(description), task, TrainSettings(**settings))


def test_auto_is_exact_for_as_long_as_that_fits(task):
    exact = cost_of(GCN, task, estimator="exact")
    assert cost_of(GCN, task, memory_limit=exact.bytes) == exact
    sampled = cost_of(GCN, task, memory_limit=exact.bytes - 1)
    assert sampled.plan.name == "cvd+pp"
    assert sampled.bytes < exact.bytes


def test_only_a_linear_first_layer_is_preprocessed(task):
    descriptions = [GCN, "simple,sage,8,gat_1", GAT, GCN.replace("sum", "max"), "1,gcn,2,gcn,add,relu"]
    names = [cost_of(description, task, estimator="ns", preprocess=True).plan.name for description in descriptions]
    assert names == ["ns+pp", "ns+pp", "ns", "ns", "ns"]


def test_epochs_of_many_steps_are_fewer_unless_they_are_given(task):
    recipe = GCN + ",epochs=280,patience=70"
    plans = [
        cost_of(recipe, task, **given).plan for given in ({}, {"estimator": "ns"}, {"batch_size": 9, "epochs": 50})
    ]
    assert [(plan.steps, plan.epochs, plan.patience) for plan in plans] == [(1, 280, 70), (14, 20, 5), (1467, 50, 3)]


def test_the_default_batch_grows_for_a_deep_network(task):
    shallow, deep = (cost_of(f"extended,diffusion=ppr,hops={hops}", task, estimator="ns").plan for hops in (2, 10))
    assert shallow.batch_size == 1000 < deep.batch_size


def test_a_model_of_the_whole_graph_is_never_sampled(task):
    hgcn = catalogue.parse("hgcn")
    assert estimate(hgcn, task, TrainSettings(memory_limit=1)).plan.name == "exact"
    with pytest.raises(InputError, match="whole graph"):
        estimate(hgcn, task, TrainSettings(estimator="ns"))


def test_a_search_settles_on_sampling_only_for_a_large_graph_and_keeps_its_choice(task, monkeypatch):
    roomy = regime.settle(TrainSettings(), task, {})
    assert roomy == TrainSettings(estimator="exact")
    monkeypatch.setattr(device, "memory_limit", lambda _: 10**8)
    tight = regime.settle(TrainSettings(), task, {})
    assert tight == TrainSettings(estimator="cvd", preprocess=True, memory_limit=10**8)
    assert regime.settle(TrainSettings(estimator="exact"), task, {}) == roomy
    assert regime.settle(TrainSettings(), task, roomy.model_dump()) == roomy
    monkeypatch.undo()
    assert regime.settle(TrainSettings(), task, tight.model_dump()) == tight


def test_train_takes_the_flags_and_prints_its_plan():
    flags = ["--estimator", "CV", "--fanout", 3, "--batch-size", 32, "--preprocess", "--epochs", 2, "--json"]
    finished = run("graphnas", "train", "synthetic", "--arch", GCN, *flags)
    assert "cv+pp, fan-out 3, batches of up to 32" in finished.stderr
    assert json.loads(finished.stdout)["estimator"] == "cv+pp"


def test_a_resumed_search_keeps_its_estimator(tmp_path):
    command = ["graphnas", "search", NAME, "--out", tmp_path, "--space", "simple", "--epochs", 1, "--workers", 1]
    run_json(*command, "--samples", 1, "--seeds", 1, "--memory", 0.1)
    resumed = run(*command, "--samples", 1, "--seeds", 1)
    assert resumed.returncode == 0
    assert "Estimator: cvd+pp" in resumed.stderr
