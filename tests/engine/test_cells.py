import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from oracles import GRAPHS, assert_matches, both_back_ends, stock
from torch_geometric import nn as gnn

from graphnas.nn.cells import Cell
from graphnas.nn.operations import GRAPH_OPERATIONS, OPERATIONS
from graphnas.spaces.cell import CellSpace
from graphnas.spaces.descriptions import parse


def pyg_operation(name, ours, x, edge_index):
    sizes, weight, bias = (len(ours.weight), len(ours.bias)), ours.weight.T, ours.bias
    if name.startswith("gat"):
        layer = gnn.GATConv(*sizes, heads=int(name[4:]), concat=False)
        weights = {"lin.weight": weight, "att_src": ours.vectors[:1], "att_dst": ours.vectors[1:], "bias": bias}
    elif name == "gcn":
        layer, weights = gnn.GCNConv(*sizes), {"lin.weight": weight, "bias": bias}
    elif name == "sgc":
        layer, weights = gnn.SGConv(*sizes), {"lin.weight": weight, "lin.bias": bias}
    elif name == "cheb":
        layer, weights = (
            gnn.ChebConv(*sizes, K=2),
            {"lins.0.weight": ours.own.T, "lins.1.weight": -weight, "bias": bias},
        )
    elif name == "sage":
        layer, weights = gnn.SAGEConv(*sizes), {"lin_l.weight": weight, "lin_l.bias": bias, "lin_r.weight": ours.own.T}
    else:
        layer = gnn.ARMAConv(*sizes)
        weights = {"init_weight": weight.T[None], "root_weight": ours.own[None, None], "bias": bias[None, None, None]}
        weights["weight"] = layer.weight  # unused by one step
    return stock(layer, weights, x, edge_index)


def cell_oracle(recipe):
    """Runs every cell. Whatever the network left unbuilt gives noise here, which must not reach the logits."""
    shape = recipe.shape

    def oracle(network, x, edge_index):
        def noise():
            return torch.randn(len(x), recipe.hidden, dtype=x.dtype)

        built, inputs = dict(zip(network.places, network.cells, strict=True)), [x, x]
        for place in range(recipe.cells):
            stems, operations = (built[place].stems, built[place].operations) if place in built else ({}, {})
            states = [
                h @ stems[i].weight + stems[i].bias if i in stems else noise()
                for i, h in zip("01", inputs, strict=True)
            ]
            for source, name in shape.nodes:
                key, h = str(len(states)), states[source]
                if name in GRAPH_OPERATIONS:
                    states.append(pyg_operation(name, operations[key], h, edge_index) if key in operations else noise())
                else:
                    states.append(h if name == "identity" else torch.zeros_like(h))
            out = {"add": sum, "multiply": math.prod, "concat": torch.hstack}[shape.readout](states[2:])
            inputs = [inputs[1], out if shape.activation == "identity" else getattr(F, shape.activation)(out)]
        return inputs[1] @ network.head.weight + network.head.bias

    return oracle


def assert_cell_matches(recipe, graph, dtype):
    torch.manual_seed(0)
    assert_matches(recipe.build(9, 3), cell_oracle(recipe), GRAPHS[graph], dtype)


@both_back_ends
@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_matches_pyg(name, graph, dtype):
    assert_cell_matches(parse(f"2,{name},1,{name},add,tanh,hidden=10"), graph, dtype)


@both_back_ends
@given(data=st.data(), nodes=st.integers(1, 4), cells=st.integers(1, 3), graph=st.sampled_from(["dense", "sparse"]))
def test_any_cell_matches_pyg(dtype, data, nodes, cells, graph):
    space = CellSpace(nodes, cells)
    choice = tuple(data.draw(st.integers(0, len(decision.options) - 1)) for decision in space.decisions)
    assert_cell_matches(parse(space.describe(choice), hidden=4), graph, dtype)


@both_back_ends
@pytest.mark.parametrize("graph", ["dense", "sparse"])
@pytest.mark.parametrize("folds", [True, False])
@pytest.mark.parametrize("nodes", ["1,gat_2,2,sage,1,identity", "2,gcn,2,arma,3,gat_1", "1,cheb,2,gat_4,2,zeroize"])
def test_folding_a_stem_into_its_readers_changes_nothing(nodes, folds, graph, dtype, monkeypatch):
    monkeypatch.setattr(Cell, "_folding_pays", lambda *_: folds)
    assert_cell_matches(parse(f"{nodes},concat,elu,hidden=6"), graph, dtype)


def test_a_cell_that_ignores_its_second_input_builds_one_cell_and_one_stem():
    network = parse("1,gcn,3,gcn,add,relu,hidden=8").build(9, 3)
    assert network.hops == 2
    assert sum(weight.numel() for weight in network.parameters()) == (9 + 1) * 8 + 2 * (8 + 1) * 8 + (8 + 1) * 3


@both_back_ends
@pytest.mark.parametrize("graph", ["dense", "sparse"])
@pytest.mark.parametrize("name", GRAPH_OPERATIONS)
def test_simple_networks_match_pyg(name, graph, dtype):
    def oracle(network, x, edge_index):
        first, second, last = network.layers
        x = F.relu(pyg_operation(name, first.operation, x, edge_index))
        x = F.relu(x @ second.own.weight + second.own.bias)
        return F.relu(pyg_operation(name, last.operation, x, edge_index))

    torch.manual_seed(0)
    assert_matches(parse(f"simple,{name},16,identity,8,{name}").build(9, 3), oracle, GRAPHS[graph], dtype)
