"""Outputs and gradients on pruned blocks, against PyG's stock layers on the whole graph."""

import pytest
import torch
import torch.nn.functional as F
from oracles import GRAPHS, assert_matches, both_back_ends, stock
from torch_geometric import nn as gnn

from baselines.catalogue import parse


def gcn(recipe, network, x, edge_index):
    def layer(ours, x):
        weights = {"lin.weight": ours.weight.T} | ({"bias": ours.bias} if recipe.bias else {})
        return stock(gnn.GCNConv(*ours.weight.shape, bias=recipe.bias), weights, x, edge_index)

    return layer(network.layers[1], F.relu(layer(network.layers[0], x)))


def gat(recipe, network, x, edge_index):
    def layer(ours, x, width, heads, concat):
        source, target = ours.vectors.split(1)
        weights = {"lin.weight": ours.weight.T, "att_src": source, "att_dst": target, "bias": ours.bias}
        return stock(gnn.GATConv(x.shape[1], width, heads, concat), weights, x, edge_index)

    x = F.elu(layer(network.layers[0], x, recipe.hidden // recipe.heads, recipe.heads, concat=True))
    return layer(network.layers[1], x, 3, recipe.output_heads, concat=False)


def arma(recipe, network, x, edge_index):
    def layer(ours, x, width, stacks, act):
        conv = gnn.ARMAConv(x.shape[1], width, stacks, act=act)
        spread, own = (torch.stack(matrix.split(width, 1)) for matrix in (ours.weight, ours.own))
        weights = {"init_weight": spread, "root_weight": own[None], "bias": ours.bias.view(1, stacks, 1, width)}
        return stock(conv, weights | {"weight": conv.weight}, x, edge_index)

    x = layer(network.layers[0], x, recipe.hidden, recipe.stacks, getattr(F, recipe.activation))
    return layer(network.layers[1], x, 3, recipe.output_stacks, None)


def appnp(recipe, network, x, edge_index):
    def layer(ours, x):
        return F.linear(x, ours.weight.T, ours.bias if recipe.bias else None)

    h = layer(network.layers[1], F.relu(layer(network.layers[0], x)))
    return gnn.APPNP(recipe.steps, recipe.alpha)(h, edge_index)


@both_back_ends
@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize(
    ("oracle", "settings"),
    [
        (gcn, ""),
        (gcn, "bias=true,hidden=5"),
        (gat, ""),
        (gat, "heads=2,hidden=6,output_heads=8"),
        (arma, ""),
        (arma, "stacks=3,output_stacks=2,activation=relu"),
        (appnp, ""),
        (appnp, "bias=true,steps=2,alpha=0.3"),
    ],
)
def test_a_baseline_matches_pyg(oracle, settings, graph, dtype):
    recipe = parse(f"{oracle.__name__},{settings}")
    torch.manual_seed(0)
    assert_matches(recipe.build(9, 3), lambda *inputs: oracle(recipe, *inputs), GRAPHS[graph], dtype)
