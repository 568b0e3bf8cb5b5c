"""The peer and the engine are the same models: with the same weights they train to the same losses."""

from itertools import islice

import numpy as np
import pytest
import torch
from helpers import pyg_inputs, random_graph

from baselines.catalogue import parse as parse_baseline
from bench.peer import model
from bench.peer.layers import Local, SparseArma
from bench.peer.model import Peer
from bench.peer.settings import like_pyg
from graphnas.data.graph import Graph, Labelled, Task
from graphnas.nn.macro import AGGREGATORS, COEFFICIENTS
from graphnas.nn.operations import OPERATIONS
from graphnas.spaces.descriptions import parse
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

FEATURES, CLASSES, EPOCHS = 30, 3, 4
both_styles = pytest.mark.parametrize("style", ["plain", "expert"])


def small_task():
    """Its features are sparse enough for the expert to store them so."""
    graph, rng = random_graph(features=FEATURES, sparse=True), np.random.default_rng(0)
    features = graph.features.multiply(rng.random(graph.features.shape) < 0.25).tocsr()
    features.eliminate_zeros()
    train, val = (Labelled(nodes, nodes % CLASSES) for nodes in np.split(rng.permutation(40)[:24], 2))
    return Task(Graph(features, graph.adjacency), CLASSES, train, val)


TASK = small_task()


def affine_pairs(ours, linear):
    return [(ours.weight.T, linear.weight), (ours.bias, linear.bias)]


def macro_pairs(network, peer):
    for ours, theirs in zip(network.layers, peer.layers, strict=True):
        yield from [(ours.weight, theirs.weight), (ours.bias, theirs.bias)]
        if ours.attention:
            yield from zip(ours.vectors, (theirs.left, theirs.right, theirs.score), strict=False)
        if ours.mlp:
            yield from affine_pairs(ours.mlp[0], theirs.mlp[0]) + affine_pairs(ours.mlp[1], theirs.mlp[2])


def layer_pairs(ours, theirs):
    weight, bias = ours.weight.T, ours.bias
    if isinstance(theirs, Local):
        return affine_pairs(ours, theirs.module)
    if isinstance(theirs, SparseArma):
        return [(torch.cat([weight, ours.own.T]), theirs.linear.weight), (bias, theirs.bias)]
    conv = theirs.conv
    match type(conv).__name__:
        case "GATConv":
            attention = zip(ours.vectors, (conv.att_src, conv.att_dst), strict=True)
            return [(weight, conv.lin.weight), (bias, conv.bias), *attention]
        case "GCNConv":
            return [(weight, conv.lin.weight), (bias, conv.bias)]
        case "SGConv":
            return affine_pairs(ours, conv.lin)
        case "ChebConv":
            return [(ours.own.T, conv.lins[0].weight), (-weight, conv.lins[1].weight), (bias, conv.bias)]
        case "SAGEConv":
            return [*affine_pairs(ours, conv.lin_l), (ours.own.T, conv.lin_r.weight)]
    spread, own = (torch.stack(matrix.chunk(conv.num_stacks, 1)) for matrix in (ours.weight, ours.own))
    return [(spread, conv.init_weight), (own, conv.root_weight), (bias, conv.bias)]


def cell_pairs(network, peer):
    yield from affine_pairs(network.head, peer.head)
    for place, cell in zip(network.places, network.cells, strict=True):
        for state, stem in cell.stems.items():
            yield from affine_pairs(stem, peer.cells[place].stems[int(state)])
        for state, operation in cell.operations.items():
            yield from layer_pairs(operation, peer.cells[place].operations[int(state) - 2])


def baseline_pairs(network, peer):
    first, second = network.layers
    return layer_pairs(first, peer.first) + layer_pairs(second, peer.second)


def assert_same_training(recipe, style, pairs, monkeypatch):
    torch.manual_seed(0)
    network, peer = recipe.build(FEATURES, CLASSES), Peer(recipe, FEATURES, CLASSES, style)
    with torch.no_grad():
        for weight in network.parameters():  # a gradient that is zero but for rounding would send Adam anywhere
            weight.add_(0.1 * torch.randn(weight.shape))
        for ours, theirs in pairs(network, peer.model):
            theirs.copy_(ours.reshape(theirs.shape))
    monkeypatch.setattr(model, "Peer", lambda *_: peer)
    monkeypatch.setattr(type(recipe), "build", lambda *_: network)
    expected = [epoch.val_loss for epoch in islice(model.train(recipe, TASK, style, torch.device("cpu")), EPOCHS)]
    actual = []
    fit(recipe, TASK, TrainSettings(epochs=EPOCHS), 0, observer=lambda epoch, _: actual.append(epoch.val_loss))
    assert actual == pytest.approx(expected, rel=1e-4)
    assert actual[0] != pytest.approx(actual[-1], rel=2e-4)


@both_styles
@pytest.mark.parametrize("aggregator", AGGREGATORS)
@pytest.mark.parametrize("coefficient", COEFFICIENTS)
def test_macro_children_train_alike(coefficient, aggregator, style, monkeypatch):
    layer = f"first_order,{coefficient},{aggregator}"
    recipe = parse(f"{layer},concat,2,4,tanh,{layer},avg,4,8,elu", dropout=0, lr=0.02, weight_decay=0.01)
    assert_same_training(recipe, style, macro_pairs, monkeypatch)


@both_styles
@pytest.mark.parametrize(("place", "name"), list(enumerate(OPERATIONS)))
def test_cells_train_alike(place, name, style, monkeypatch):
    readout = ("multiply", "concat", "add")[place % 3]
    recipe = parse(f"2,{name},1,sage,{readout},tanh", hidden=6, dropout=0, lr=0.02, weight_decay=0.01)
    assert_same_training(recipe, style, cell_pairs, monkeypatch)


@both_styles
@pytest.mark.parametrize("name", ["gcn", "gat", "arma", "appnp"])
def test_baselines_train_alike(name, style, monkeypatch):
    recipe = like_pyg(name, {"hidden": 16, "dropout": 0, "lr": 0.02, "weight_decay": 0.01})
    assert_same_training(recipe, style, baseline_pairs, monkeypatch)


@pytest.mark.parametrize("recipe", [parse_baseline("gcn"), parse_baseline("gat,heads=4"), parse("simple,gcn,8,gcn")])
def test_a_model_that_the_peer_does_not_have_is_refused(recipe):
    with pytest.raises(ValueError, match="no twin"):
        Peer(recipe, FEATURES, CLASSES)


def test_the_softmax_over_sources_turns_the_linear_coefficient_into_one_over_the_sources_degree():
    x, edge_index = pyg_inputs(TASK.graph, torch.float32)
    peer = Peer(parse("first_order,linear,sum,avg,1,8,identity"), FEATURES, CLASSES, softmax="source").eval()
    looped = torch.tensor(TASK.graph.adjacency.toarray()) + torch.eye(len(x))
    torch.testing.assert_close(peer(x, edge_index), looped / looped.sum(0) @ x @ peer.model.layers[0].weight)
