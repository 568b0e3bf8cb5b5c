from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphnas.data.build import build_graph
from graphnas.data.graph import UNLABELLED, Dataset, numbered
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split, rand_split, split_name
from graphnas.errors import InputError


def sorted_by_class(sizes, unlabelled=0):
    labels = np.repeat([*range(len(sizes)), UNLABELLED], [*sizes, unlabelled])
    graph = build_graph(np.ones((len(labels), 1)), np.array([0]), np.array([1]))
    return Dataset("toy", graph, labels, numbered(len(sizes)))


def sizes_of(split):
    return [len(nodes) for nodes in vars(split).values()]


@pytest.mark.parametrize("name", ["semi", "sup", "rand", "rand-semi", "stratified"])
@given(st.lists(st.integers(1, 90), min_size=1, max_size=4), st.integers(0, 9), st.integers(0, 99))
def test_sets_are_disjoint_labelled_and_repeatable(name, sizes, unlabelled, seed):
    dataset = sorted_by_class([40, *sizes], unlabelled)
    nodes, again = (np.concatenate(list(vars(make_split(dataset, name, seed)).values())) for _ in range(2))
    assert len(set(nodes)) == len(nodes)
    assert (dataset.labels[nodes] != UNLABELLED).all()
    np.testing.assert_array_equal(nodes, again)


def test_the_default_split_of_a_users_graph_keeps_its_test_nodes_for_every_seed():
    dataset = sorted_by_class([40, 40])
    assert len({tuple(make_split(dataset, None, seed).test) for seed in range(3)}) == 1


@pytest.mark.parametrize("name", ["rand", "rand-semi"])
def test_fresh_test_nodes_never_chose_a_winner(name):
    dataset = load_dataset("synthetic")
    tests = [frozenset(make_split(dataset, name, seed).test) for seed in range(5)]
    assert len(set(tests)) == 5
    assert not frozenset.union(*tests) & set(make_split(dataset, "sup", 0).val)


def test_sizes():
    large = sorted_by_class([2000, 1000])
    assert sizes_of(make_split(large, "sup", 0)) == sizes_of(make_split(large, "rand", 0)) == [2000, 500, 500]
    assert sizes_of(make_split(sorted_by_class([50, 50]), "sup", 0)) == [60, 20, 20]
    assert np.bincount(large.labels[make_split(large, "rand-semi", 3).train]).tolist() == [20, 20]
    assert np.bincount(large.labels[make_split(large, None, 3).test]).tolist() == [400, 200]
    assert set(large.labels[make_split(large, "sup", 0).test]) == {0, 1}


def test_smaller_training_sets_are_nested_and_share_the_test_set():
    dataset = sorted_by_class([2000, 1000])
    small, large = rand_split(dataset, 1, 100), rand_split(dataset, 1, 700)
    assert sizes_of(small) == [100, 500, 500]
    assert set(small.train) < set(large.train)
    np.testing.assert_array_equal(small.test, large.test)
    with pytest.raises(InputError, match="1 to 2,000 training nodes"):
        rand_split(dataset, 1, 2001)


def test_a_rare_class_trains():
    dataset = sorted_by_class([30, 1, 2])
    assert np.bincount(dataset.labels[make_split(dataset, None, 0).train]).tolist() == [18, 1, 2]


def test_names():
    assert split_name(load_dataset("synthetic"), None) == "semi"
    assert split_name(sorted_by_class([5, 5]), None) == "stratified"
    with pytest.raises(InputError, match="no split called 'own'"):
        make_split(sorted_by_class([5, 5]), "own", 0)
    with pytest.raises(InputError, match="empty validation set"):
        make_split(sorted_by_class([2, 2]), None, 0)


def test_the_fingerprint_sees_everything_but_test_labels():
    dataset = load_dataset("synthetic")
    graph, split = dataset.graph, dataset.own_split

    def relabelled(nodes):
        labels = dataset.labels.copy()
        labels[nodes] = (labels[nodes] + 1) % 5
        return replace(dataset, labels=labels)

    changed = [relabelled(split.val[:1]), relabelled(split.train[:1])]
    changed += [replace(dataset, graph=replace(graph, **{part: 2 * getattr(graph, part)})) for part in vars(graph)]
    assert relabelled(split.test).task(split).fingerprint == dataset.task(split).fingerprint
    assert len({each.task(split).fingerprint for each in [dataset, *changed]}) == 5
