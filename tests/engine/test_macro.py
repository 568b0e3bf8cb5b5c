import itertools

import numpy as np
import pytest
import scipy.sparse as sp
import torch
import torch.nn.functional as F
from helpers import GAT
from oracles import GRAPHS, assert_matches, both_back_ends, stock
from torch_geometric import nn as gnn
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import scatter, softmax

from graphnas.data.graph import Graph
from graphnas.nn.macro import AGGREGATORS, COEFFICIENTS
from graphnas.ops import ACTIVATIONS, Placement
from graphnas.sampling.field import exact_field
from graphnas.spaces.descriptions import parse


def activation(name, x):
    return x if name == "identity" else getattr(F, name)(x)


def coefficients(layer, source, target, norm, v):
    name = layer.shape.coefficient
    if name in ("const", "gcn"):
        return (norm if name == "gcn" else torch.ones_like(norm))[:, None]
    a = layer.vectors
    scores = {
        "gat": lambda: F.leaky_relu((a[0] * source + a[1] * target).sum(2), 0.2),
        "sym-gat": lambda: sum(
            F.leaky_relu((a[0] * one + a[1] * other).sum(2), 0.2) for one, other in ((source, target), (target, source))
        ),
        "cos": lambda: (a[0] * source * a[1] * target).sum(2),
        "linear": lambda: (a[0] * source).sum(2).tanh(),
        "gene-linear": lambda: (a[2] * (a[0] * source + a[1] * target).tanh()).sum(2),
    }[name]()
    return softmax(scores, v)


def macro_oracle(network, x, edge_index):
    (u, v), norm = gcn_norm(edge_index, num_nodes=len(x), dtype=x.dtype)
    for layer in network.layers:
        shape = layer.shape
        z = (x @ layer.weight).view(len(x), shape.heads, shape.width)
        messages = coefficients(layer, z[u], z[v], norm, v)[..., None] * z[u]
        out = scatter(messages, v, reduce=shape.aggregator.replace("mlp", "sum"))
        if shape.aggregator == "mlp":
            first, second = layer.mlp
            out = F.relu(out @ first.weight + first.bias) @ second.weight + second.bias
        x = activation(shape.activation, (out.flatten(1) if shape.readout == "concat" else out.mean(1)) + layer.bias)
    return x


def build(description):
    torch.manual_seed(0)
    return parse(description).build(9, 3)


@both_back_ends
@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize(("coefficient", "aggregator"), list(itertools.product(COEFFICIENTS, AGGREGATORS)))
def test_every_pair_matches_pyg(coefficient, aggregator, graph, dtype):
    layer = f"first_order,{coefficient},{aggregator}"
    assert_matches(build(f"{layer},concat,3,21,tanh,{layer},avg,2,8,elu"), macro_oracle, GRAPHS[graph], dtype)


@both_back_ends
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_deep_and_wide_networks_match_pyg(name, dtype):
    layers = [f"sym-gat,sum,concat,10,16,{name}", f"gcn,mean,avg,2,136,{name}", f"cos,max,avg,1,8,{name}"]
    assert_matches(build(",".join(f"first_order,{layer}" for layer in layers)), macro_oracle, GRAPHS["sparse"], dtype)


@both_back_ends
def test_gats_description_is_pygs_gat(dtype):
    def oracle(network, x, edge_index):
        for layer in network.layers:
            shape, (left, right) = layer.shape, layer.vectors
            conv = gnn.GATConv(x.shape[1], shape.width, shape.heads, concat=shape.readout == "concat")
            weights = {"lin.weight": layer.weight.T, "att_src": left[None], "att_dst": right[None], "bias": layer.bias}
            x = activation(shape.activation, stock(conv, weights, x, edge_index))
        return x

    assert_matches(build(GAT), oracle, GRAPHS["dense"], dtype)


@both_back_ends
@pytest.mark.parametrize("layer", ["gcn,sum", "const,mean", "gat,sum", "gene-linear,mean"])
def test_a_weight_of_two_acts_like_two_parallel_edges(layer, dtype):
    plain = GRAPHS["dense"]
    doubled = Graph(plain.features, sp.csr_array(plain.adjacency * 2))
    network = build(f"first_order,{layer},concat,2,8,elu,first_order,{layer},avg,2,8,identity")
    assert_matches(network, lambda twin, x, edges: macro_oracle(twin, x, edges.repeat(1, 2)), doubled, dtype)


def test_a_field_holds_only_the_nodes_in_reach():
    path = sp.csr_array(sp.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(9, 9), dtype=np.float32))
    field = exact_field(Graph(np.zeros((9, 1), np.float32), path), np.array([4]), 2, Placement())
    assert field.nodes.tolist() == [4, 3, 5, 2, 6]
    assert [(block.num_targets, block.pattern.num_edges) for block in field.blocks] == [(1, 3), (3, 9)]
