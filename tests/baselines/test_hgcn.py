import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import random_graph
from hypothesis import given
from hypothesis import strategies as st
from oracles import GRAPHS, assert_matches, both_back_ends

from baselines import hgcn
from baselines.catalogue import parse
from baselines.coarsening import coarsen
from graphnas.data.build import build_graph
from graphnas.data.load import load_dataset
from graphnas.training.scoring import logits
from graphnas.training.settings import TrainSettings


def graph_of(nodes, edges, weights=None):
    features = np.random.default_rng(0).normal(size=(nodes, 9)).astype(np.float32)
    return build_graph(features, *np.array(edges).T, weights)


def groups(matching):
    return [np.flatnonzero(column).tolist() for column in matching.toarray().T]


STAR = graph_of(62, [(0, leaf) for leaf in range(1, 61)])
ALL_GRAPHS = GRAPHS | {
    "a group heavier than the table": STAR,
    "weighted": graph_of(15, [(i, (3 * i + 1) % 15) for i in range(15)], np.linspace(0.5, 3, 15)),
}


def test_equivalent_nodes_group_first_and_the_rest_pair_from_the_least_connected():
    # 5 and 6 have the same neighbours. Of 0's neighbours, 2 has the lower degree. 7 is alone.
    graph = graph_of(8, [(0, 1), (0, 2), (1, 2), (1, 3), (1, 4), (3, 4), (4, 5), (4, 6)])
    levels, [matching] = coarsen(graph.adjacency, 1)
    assert groups(matching) == [[5, 6], [7], [0, 2], [1, 3], [4]]
    assert levels[1].node_weights.tolist() == [2, 1, 2, 2, 1]
    assert levels[1].adjacency.toarray()[3].tolist() == [0, 0, 2, 2, 2]


def test_a_node_pairs_along_its_heavier_edge():
    graph = graph_of(3, [(0, 1), (0, 2), (1, 2)], np.array([1.0, 5.0, 1.0]))
    assert groups(coarsen(graph.adjacency, 1)[1][0]) == [[0, 2], [1]]


@pytest.mark.parametrize(("leaves", "sizes"), [(49, [50]), (50, [1, 50]), (60, [1, 60])])
def test_a_pair_weighs_at_most_50_but_equivalent_nodes_have_no_limit(leaves, sizes):
    levels, _ = coarsen(graph_of(leaves + 1, [(0, leaf + 1) for leaf in range(leaves)]).adjacency, 3)
    assert sorted(levels[-1].node_weights) == sizes


@given(edges=st.integers(0, 120), seed=st.integers(0, 99))
def test_every_level_keeps_all_nodes_and_edges(edges, seed):
    graph = random_graph(edges=edges, seed=seed)
    for level in coarsen(graph.adjacency, 4)[0]:
        assert (level.node_weights.sum(), level.adjacency.sum()) == (graph.num_nodes, 2 * graph.num_edges)
        assert level.node_weights.min() >= 1
        assert (level.adjacency != level.adjacency.T).nnz == 0


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("cora", [1446, 822, 476, 285]), ("citeseer", [1736, 1081, 751, 577]), ("pubmed", [9290, 5863, 3226, 1653])],
)
def test_level_sizes_on_the_citation_graphs(name, sizes, real_data):
    levels, _ = coarsen(load_dataset(name).graph.adjacency, 4)
    assert [len(level.node_weights) for level in levels[1:]] == sizes


def dense_hgcn(graph):
    """The nine layers in dense matrices, each channel on its own. Only the groups come from the code under test."""
    matchings = [torch.tensor(matching.toarray()).double() for matching in coarsen(graph.adjacency, 4)[1]]
    adjacencies, weights = [torch.tensor(graph.adjacency.toarray()).double()], [torch.ones(graph.num_nodes).double()]
    for m in matchings:
        adjacencies.append(m.T @ adjacencies[-1] @ m)
        weights.append(m.T @ weights[-1])

    def oracle(network, x, _):
        def conv(layer, level, h):
            looped = adjacencies[level] + torch.eye(len(h))
            p = looped / torch.outer(looped.sum(0), looped.sum(0)).sqrt()
            if level:
                h = torch.cat([h, network.table[weights[level].long().clamp(max=50) - 1]], 1)
            return sum(layer.mix[c] * p @ h @ layer.weight[:, c] for c in range(4))

        shortcuts = []
        for level, m in enumerate(matchings):
            shortcuts.append(F.relu(conv(network.down[level], level, x)))
            x = m.T @ shortcuts[level] / m.sum(0).sqrt()[:, None]
        for level in (4, 3, 2, 1):
            x = matchings[level - 1] @ F.relu(conv(network.up[level - 1], level, x)) + shortcuts[level - 1]
        return conv(network.last, 0, x)

    return oracle


@both_back_ends
@pytest.mark.parametrize("graph", ALL_GRAPHS)
def test_the_network_matches_its_dense_form(graph, dtype):
    torch.manual_seed(0)
    network = parse("hgcn,hidden=6,embedding=3").build(9, 3)
    assert_matches(network, dense_hgcn(ALL_GRAPHS[graph]), ALL_GRAPHS[graph], dtype)


def test_a_graph_is_coarsened_once(monkeypatch):
    calls, graph = [], random_graph(seed=5)
    monkeypatch.setattr(hgcn, "coarsen", lambda *args: calls.append(args) or coarsen(*args))
    for hidden in (4, 8):
        logits(parse("hgcn", hidden=hidden).build(9, 3), graph, np.arange(3), TrainSettings())
    assert len(calls) == 1
