import itertools
from typing import get_args

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import pyg_inputs, random_graph
from oracles import assert_matches, both_back_ends, stock
from torch_geometric import nn as gnn
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_self_loops, scatter, softmax, to_dense_adj

from graphnas.nn.diffusion import Mixture
from graphnas.nn.extended import LayerName
from graphnas.ops import Placement
from graphnas.sampling.field import whole_field
from graphnas.spaces.descriptions import parse
from graphnas.training.batch import exact_batch

DENSE, SPARSE = random_graph(), random_graph(sparse=True, seed=1)


def build(settings):
    torch.manual_seed(0)
    return parse(f"extended,hidden=8,{settings}").build(9, 3)


def diffuse(network, stage, x, edge_index):
    design = network.design
    if design.diffusion == "none" or design.diffuse not in (stage, "both"):
        return x
    if design.diffusion == "ppr":
        return gnn.APPNP(design.hops, design.teleport)(x, edge_index)
    edges, weights = gcn_norm(edge_index, num_nodes=len(x), dtype=x.dtype)
    matrix = to_dense_adj(edges, edge_attr=weights)[0]
    powers = torch.stack([matrix.matrix_power(k) @ x for k in range(design.hops + 1)], 2)
    if design.diffusion == "learned":
        return powers @ network.diffusions[stage].learned
    return powers.mean(2) if design.diffusion == "mean" else powers[..., -1]


def operate(design, own, x, first, place, edge_index):
    if design.layer == "dense":
        return x @ own.weight + own.bias
    if design.layer == "gcnii":
        conv = gnn.GCN2Conv(8, design.teleport, 0.5, place)
        return stock(conv, {"weight1": own.weight}, x, first, edge_index)
    if design.layer == "gcn":
        return stock(gnn.GCNConv(8, 8), {"lin.weight": own.weight.T, "bias": own.bias}, x, edge_index)
    if design.layer in ("sage", "sum"):
        weights = {"lin_l.weight": own.weight.T, "lin_l.bias": own.bias, "lin_r.weight": own.own.T}
        return stock(gnn.SAGEConv(8, 8, design.layer.replace("sage", "mean")), weights, x, edge_index)
    if design.layer == "gat":
        left, right = own.vectors
        weights = {"lin.weight": own.weight.T, "att_src": left[None], "att_dst": right[None], "bias": own.bias}
        return stock(gnn.GATConv(8, 8 // design.heads, design.heads), weights, x, edge_index)
    z, (u, v) = x @ own.weight, add_self_loops(edge_index, num_nodes=len(x))[0]
    if design.layer == "max":
        return scatter(z[u], v, reduce="max") + own.bias
    return scatter(softmax((z[u] * z[v] * own.vectors.prod(0)).sum(1), v)[:, None] * z[u], v) + own.bias


def oracle(network, x, edge_index):
    design = network.design
    activation = getattr(F, design.activation)
    if design.scaling == "unit":
        x = F.normalize(x)
    elif design.scaling != "none":
        variance = x.var(0, correction=0)
        x = (x - x.mean(0)) / (variance + 0.1 * variance.mean()).sqrt()
        x = x * network.stem.gates.T if design.scaling == "gated" else x
    x = first = activation(network.norm(diffuse(network, "hidden", x @ network.stem.weight, edge_index) + network.bias))
    for place, layer in enumerate(network.layers, 1):
        out = operate(design, layer.operation, x, first, place, edge_index)
        out = activation(layer.norm(out + x @ layer.own if design.skip == "linear" else out))
        x = out + x if design.skip == "identity" else out
    return diffuse(network, "logits", x @ network.head.weight + network.head.bias, edge_index)


@both_back_ends
@pytest.mark.parametrize(("mixture", "stage"), list(itertools.product(get_args(Mixture), ["hidden", "logits", "both"])))
def test_diffusion_matches_matrix_powers_and_appnp(mixture, stage, dtype):
    assert_matches(build(f"diffusion={mixture},diffuse={stage},hops=3"), oracle, SPARSE, dtype)


@both_back_ends
@pytest.mark.parametrize("around", ["skip=none", "skip=identity,norm=layer", "skip=linear,norm=batch"])
@pytest.mark.parametrize("layer", [*get_args(LayerName)[1:], "gat,heads=2", "sage,diffusion=ppr,diffuse=both,hops=1"])
def test_layers_match_pyg(layer, around, dtype):
    assert_matches(build(f"layer={layer},{around},activation=tanh"), oracle, DENSE, dtype)


@both_back_ends
@pytest.mark.parametrize("graph", [DENSE, SPARSE], ids=["dense", "sparse"])
@pytest.mark.parametrize("scaling", ["none", "unit", "standard", "gated"])
def test_scaling_matches_scaled_features(scaling, graph, dtype):
    assert_matches(build(f"scaling={scaling},diffusion=mean,hops=1"), oracle, graph, dtype)


def test_standard_scaling_keeps_a_small_column_beside_a_huge_one():
    features = DENSE.features.copy()
    features[:, 0] *= 1e5
    network = build("scaling=standard")
    network(whole_field(type(DENSE)(features, DENSE.adjacency), 0, Placement()))
    assert (features.std(0) / network.stem.deviation.numpy() > 0.25).all()


def test_dropout_is_as_noisy_far_from_zero_as_on_centred_features():
    centred = DENSE.features - DENSE.features.mean(0)

    def draws(features):
        field = whole_field(type(DENSE)(features, DENSE.adjacency), 0, Placement())
        return build("scaling=standard").stem(field, dropout=0.5, draws=400)

    near, far = draws(centred), draws(centred + 200)
    torch.testing.assert_close(far.mean(1), near.mean(1), atol=0.4, rtol=0)
    assert far.var(1).mean().item() == pytest.approx(near.var(1).mean().item(), rel=0.15)


def test_a_trained_network_keeps_its_statistics_on_another_graph():
    network = build("scaling=standard,norm=batch")
    network(whole_field(DENSE, 0, Placement()))
    other = type(DENSE)(np.concatenate([DENSE.features[:20], 9 * DENSE.features[20:]]), DENSE.adjacency)
    before, after = (exact_batch(network, g, np.arange(40), Placement()).logits(network) for g in (DENSE, other))
    torch.testing.assert_close(before[:20], after[:20])


def test_draws_side_by_side_do_not_mix():
    network = build("layer=sage,diffusion=mean,diffuse=both,hops=2,dropout=0,consistency=1,draws=3").double()
    logits = network._logits(whole_field(SPARSE, network.hops, Placement(dtype=torch.float64)), 3)
    torch.testing.assert_close(logits, oracle(network, *pyg_inputs(SPARSE))[:, None].expand(-1, 3, -1))


@pytest.mark.parametrize("noise", ["dropout=0.5", "dropout=0,input_dropout=0.5", "dropout=0,node_dropout=0.5"])
def test_the_consistency_loss_is_grands(noise):
    network = build(f"diffusion=mean,hops=2,consistency=0.7,draws=3,temperature=0.3,{noise}")
    field, labels = whole_field(SPARSE, 2, Placement()), torch.arange(40) % 3
    draws = []

    def supervised(logits):
        draws.append(logits)
        return F.cross_entropy(logits[:6], labels[:6])

    loss = network.loss(field, supervised)
    assert not torch.allclose(draws[0], draws[1])
    chances = [draw.softmax(1) for draw in draws]
    target = F.normalize((sum(chances) / 3) ** (1 / 0.3), p=1).detach()
    terms = [supervised(x) + 0.7 * (p - target).square().sum(1).mean() for x, p in zip(draws[:3], chances, strict=True)]
    expected = sum(terms) / 3
    torch.testing.assert_close(loss, expected)
    gradients = [torch.autograd.grad(x, network.stem.weight, retain_graph=True) for x in (loss, expected)]
    torch.testing.assert_close(*gradients)


def test_node_dropout_drops_whole_rows():
    network = build("activation=identity,dropout=0,node_dropout=0.5")
    field = whole_field(DENSE, 0, Placement())
    dropped, whole = (network.train(mode)(field) - network.head.bias for mode in (True, False))
    is_kept = dropped.abs().sum(1) > 1e-6
    assert 5 < is_kept.sum() < 35
    torch.testing.assert_close(dropped[is_kept], 2 * whole[is_kept])
