"""Whole networks on sampled, preprocessed and streamed fields, against the same networks on exact ones."""

import numpy as np
import pytest
import torch
from helpers import GAT, GCN, random_graph
from hypothesis import given
from hypothesis import strategies as st

from graphnas.data.graph import Graph, Labelled, Task
from graphnas.ops import Placement
from graphnas.sampling import streaming
from graphnas.sampling.neighbourhoods import Neighbourhoods
from graphnas.spaces.descriptions import parse
from graphnas.training.feed import Feed
from graphnas.training.loop import Trainer
from graphnas.training.plan import make_plan
from graphnas.training.scoring import estimated_logits, logits
from graphnas.training.settings import TrainSettings

LINEAR = {
    "gcn": GCN,
    "three layers": "first_order,const,mean,concat,2,4,tanh,first_order,gcn,mlp,concat,2,3,elu," + GCN.split(",", 7)[7],
    "own weights": "simple,sage,6,arma",
    "cell": "1,gcn,2,sage,concat,tanh,hidden=5",
    "diffusion": "extended,diffusion=ppr,hops=3,hidden=5",
}
MODELS = LINEAR | {
    "gat": GAT,
    "max": "first_order,gcn,max,concat,2,4,tanh,first_order,gene-linear,mean,avg,2,8,identity",
    "cell with attention": "1,gat_2,3,cheb,add,elu,hidden=4",
    "simple attention": "simple,gat_2,4,sgc",
}
NODES = np.array([7, 39, 2, 11, 5])
kinds_of_graph = pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse and weighted"])


def task_on(sparse):
    graph = random_graph(edges=80, sparse=sparse)
    if sparse:
        rows, columns = graph.adjacency.nonzero()
        adjacency = graph.adjacency.copy()
        adjacency.data = (0.5 + (rows + columns) % 3).astype(np.float32)
        graph = Graph(graph.features, adjacency)
    return Task(graph, 3, Labelled(NODES, NODES % 3), Labelled(NODES - 1, NODES % 3))


def network_of(description, task):
    torch.manual_seed(0)
    return parse(description).build(task.graph.num_features, task.num_classes)


def loss_and_gradients(description, task, dtype=torch.float32, **settings):
    """Of a second epoch, so that there is a history."""
    recipe = parse(description, dropout=0)
    plan = make_plan(network_of(description, task), task, TrainSettings(**settings))
    torch.manual_seed(0)
    trainer = Trainer(recipe, task, Placement(dtype=dtype), plan)
    trainer.train()
    loss = trainer.loss(*next(trainer.feed.epoch()))
    return loss, torch.autograd.grad(loss, list(trainer.network.parameters()), allow_unused=True)


@kinds_of_graph
@pytest.mark.parametrize("model", MODELS)
def test_a_fanout_of_the_largest_degree_equals_exact_in_value_and_gradient(model, sparse):
    task = task_on(sparse)
    fanout = int(np.diff(task.graph.adjacency.indptr).max()) + 1
    expected = loss_and_gradients(MODELS[model], task, estimator="exact")
    for estimator in ("exact", "ns", "cv", "cvd"):
        for preprocess in (False, True):
            settings = {"estimator": estimator, "preprocess": preprocess, "fanout": fanout, "batch_size": 5}
            torch.testing.assert_close(
                loss_and_gradients(MODELS[model], task, **settings), expected, atol=2e-5, rtol=1e-3
            )


@kinds_of_graph
def test_an_exact_mini_batch_has_the_exact_logits(sparse):
    task = task_on(sparse)
    network = network_of(MODELS["max"], task)
    found = estimated_logits(network, task, TrainSettings(estimator="exact", batch_size=3))
    torch.testing.assert_close(found, logits(network, task.graph, np.arange(40), TrainSettings()))


@pytest.mark.parametrize("estimator", ["ns", "is", "cv", "cvd"])
@pytest.mark.parametrize("model", ["own weights", "max", "cell with attention"])
def test_both_back_ends_give_the_same_estimate(model, estimator):
    found = [
        loss_and_gradients(MODELS[model], task_on(sparse=True), dtype, estimator=estimator)[0].item()
        for dtype in (torch.float32, torch.float64)
    ]
    assert found[0] == pytest.approx(found[1], rel=1e-3)


@kinds_of_graph
@pytest.mark.parametrize("model", LINEAR)
def test_cv_is_exact_after_as_many_sweeps_as_layers_and_no_sooner(model, sparse):
    task, nodes = task_on(sparse), np.arange(40)
    network = network_of(LINEAR[model], task)
    exact = logits(network, task.graph, nodes, TrainSettings())
    feed = Feed(network, task, Placement(), make_plan(network, task, TrainSettings(estimator="cv", fanout=1)), seed=0)
    sweeps = [feed.sampled(nodes).logits(network) for _ in range(network.hops + 1)]
    assert not torch.allclose(sweeps[-2], exact, atol=1e-4)
    torch.testing.assert_close(sweeps[-1], exact)


@pytest.mark.parametrize("preprocess", [False, True])
def test_at_test_time_cv_is_exact_and_ns_is_not(preprocess):
    task = task_on(sparse=False)
    network = network_of(LINEAR["three layers"], task)
    exact = logits(network, task.graph, np.arange(40), TrainSettings())
    cv, ns = (
        estimated_logits(network, task, TrainSettings(estimator=name, batch_size=7, preprocess=preprocess))
        for name in ("cv", "ns")
    )
    torch.testing.assert_close(cv, exact)
    assert not torch.allclose(ns, exact, atol=1e-3)


@kinds_of_graph
@pytest.mark.parametrize("model", MODELS)
def test_streamed_inference_is_exact_and_never_lists_all_edges(model, sparse, monkeypatch):
    task = task_on(sparse)
    network = network_of(MODELS[model], task)
    expected = logits(network, task.graph, NODES, TrainSettings())
    monkeypatch.setattr(streaming, "KEPT_EDGES", 0)
    monkeypatch.setattr(streaming, "SLICE_FLOATS", 300)
    monkeypatch.delattr(streaming, "whole_field")
    for preprocess in (False, True):
        plan = make_plan(network, task, TrainSettings(preprocess=preprocess))
        batch = Feed(network, task, Placement(), plan, seed=0).exact(NODES)
        assert isinstance(batch.field.blocks[0], streaming.StreamedBlock)
        torch.testing.assert_close(batch.logits(network), expected)


def test_a_streamed_block_still_gives_all_edges_to_a_layer_that_asks():
    graph = random_graph()
    block = streaming.streamed_field(graph, NODES, 1, Placement()).blocks[0]
    assert block.pattern.num_edges == graph.adjacency.nnz + graph.num_nodes


@given(st.integers(1, 12), st.integers(0, 1000), st.lists(st.integers(0, 39), min_size=1, unique=True))
def test_drawn_edges_are_distinct_edges_of_the_graph(fanout, seed, targets):
    graph = task_on(sparse=True).graph
    looped = graph.adjacency.toarray() + np.eye(40)
    edges = Neighbourhoods(graph, Placement()).draw_edges(np.array(targets), fanout, np.random.default_rng(seed))
    for target, start, stop in zip(targets, edges.starts, edges.starts[1:], strict=False):
        sources = edges.sources[start:stop]
        assert len(sources) == len(set(sources)) == min(fanout, np.count_nonzero(looped[target]))
        assert edges.weights[start:stop].tolist() == looped[target, sources].tolist()
