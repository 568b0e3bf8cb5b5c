import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub

from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError

X = np.arange(18.0).reshape(6, 3) ** 2
Y = np.array([1, 2, 1, 2, 1, -1])
EDGES = np.array([[0, 1], [1, 2], [2, 1], [3, 3], [4, 5]])
SETS = np.array([[0, 0, 1, 1, 2, 2], [2, 1, 0, 0, 0, 0]])


@pytest.fixture
def npz(tmp_path):
    def load(layout=None, encoding=None, **changes):
        arrays = {"node_features": X, "node_labels": Y, "edges": EDGES} | changes
        np.savez(tmp_path / "g.npz", **{name: array for name, array in arrays.items() if array is not None})
        return load_dataset(tmp_path / "g.npz", layout, encoding)

    return load


def test_both_layouts_read_alike(npz):
    matrices = {"attr": sp.csr_array(X), "adj": sp.csr_array((np.ones(5), EDGES.T), shape=(6, 6))}
    parts = ("data", "indices", "indptr", "shape")
    arrays = {f"{prefix}_{part}": getattr(matrix, part) for prefix, matrix in matrices.items() for part in parts}
    listed = npz()
    compressed = npz(node_features=None, node_labels=None, edges=None, labels=Y, names=np.array([{}]), **arrays)
    for dataset in (listed, compressed):
        assert (dataset.class_names, dataset.labels.tolist()) == (("1", "2"), [0, 1, 0, 1, 0, -1])
        assert np.stack(sp.triu(dataset.graph.adjacency).nonzero()).tolist() == [[0, 1, 4], [1, 2, 5]]
        np.testing.assert_allclose(dataset.graph.features, (X - X.mean(axis=0)) / X.std(axis=0), atol=1e-6)


def test_one_of_several_splits_is_chosen(npz):
    masks = {f"{name}_masks": number == SETS for number, name in enumerate(("train", "val", "test"))}
    assert npz(**masks).own_split.train.tolist() == [0, 1]
    assert npz(Layout(split_index=1), **masks).own_split.train.tolist() == [2, 3, 4]
    with pytest.raises(InputError, match="has splits 0 to 1"):
        npz(Layout(split_index=2), **masks)


def test_several_splits_may_share_one_test_mask(npz):
    trains = np.eye(6, 2, dtype=bool)
    split = npz(Layout(split_index=1), train_mask=trains, val_mask=trains[:, ::-1], test_mask=SETS[0] == 1).own_split
    assert (split.train.tolist(), split.val.tolist(), split.test.tolist()) == ([1], [0], [2, 3])


@pytest.mark.parametrize("form", ["{}_idx", "idx_{}", "{}_indices"])
def test_a_split_may_list_its_nodes(npz, form):
    sets = {"train": [4, 1], "valid": [0], "test": [2]}
    split = npz(**{form.format(name): nodes for name, nodes in sets.items()}).own_split
    assert (split.train.tolist(), split.val.tolist(), split.test.tolist()) == ([1, 4], [0], [2])


def test_an_incomplete_split_gives_way_to_the_one_that_its_error_names():
    dataset = load_dataset(KarateClub()[0])  # it has a train_mask alone
    with pytest.raises(InputError, match=r"empty validation set.*--split stratified"):
        make_split(dataset, None, 0)
    assert sum(map(len, vars(make_split(dataset, "stratified", 0)).values())) == 34


def test_a_saved_encoding_needs_no_labels_but_the_same_width(npz):
    trained = npz()
    later = npz(encoding=trained.encoding, node_labels=None, node_features=np.vstack([X, X * 9]))
    np.testing.assert_array_equal(later.graph.features[:6], trained.graph.features)
    with pytest.raises(InputError, match="has 2 values a node, but the model needs 3"):
        npz(encoding=trained.encoding, node_features=X[:, :2])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edges": EDGES + 1}, r"edge 4: \[5, 6\] is not among nodes 0 to 5"),
        ({"edges": None}, "has no edges"),
        ({"edges": EDGES * 0.5}, "edges must be integers"),
        ({"node_features": np.where(X == 49, np.inf, X)}, "node 2: a feature is inf"),
        ({"node_features": X.astype(object)}, "pickled objects"),
        ({"node_labels": None}, "has no labels"),
        ({"node_labels": Y[:4]}, r"labels have shape \(4,\)"),
        ({"node_labels": X[:, 0] / 7}, "looks continuous"),
        ({"node_labels": X > 20}, "node 2 has several labels"),
        ({"weights": -np.ones(5)}, "one weight from 0"),
        ({"adj_data": np.ones(5)}, "incomplete or damaged"),
        ({"train_mask": SETS[0] < 2, "val_mask": SETS[0] > 0}, "node 2 is in more than one"),
        ({"train_idx": [0, 6]}, "train_idx must be one list of node numbers from 0 to 5"),
        ({"layout": Layout(label_column="y")}, "only --ignore and --split-index apply"),
    ],
)
def test_bad_arrays(npz, changes, message):
    with pytest.raises(InputError, match=message):
        npz(**changes)


def test_a_file_that_is_no_archive(tmp_path):
    (tmp_path / "g.npz").write_text("<html>")
    with pytest.raises(InputError, match=r"as an \.npz file"):
        load_dataset(tmp_path / "g.npz")


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize("form", [torch.Tensor.float, torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr])
def test_pyg_data_is_taken_as_given(form):
    masks = {f"{name}_mask": torch.tensor(SETS[0] == number) for number, name in enumerate(("train", "val", "test"))}
    weights = torch.tensor([2.0, 3, 3, 1, 4])
    data = Data(form(torch.tensor(X)), torch.tensor(EDGES.T), y=torch.tensor(Y)[:, None], edge_weight=weights, **masks)
    dataset = load_dataset(data)
    np.testing.assert_array_equal(dataset.graph.features, X)
    assert (dataset.labels.tolist(), len(dataset.class_names)) == (Y.tolist(), 3)
    assert sp.triu(dataset.graph.adjacency).data.tolist() == [2, 3, 4]
    assert [nodes.tolist() for nodes in vars(dataset.own_split).values()] == [[0, 1], [2, 3], [4]]


def test_the_models_encoding_decides_whether_a_feature_may_be_missing(npz):
    gappy = np.where(X == 49, np.nan, X)
    whole, data = (Data(x, EDGES.T, y=Y) for x in (X, gappy))
    sparse = Data(torch.tensor(gappy).to_sparse(), EDGES.T, y=Y)
    with pytest.raises(InputError, match="node 2: a feature is nan"):
        npz(encoding=load_dataset(whole).encoding, node_features=gappy)
    with pytest.raises(InputError, match="node 2: a feature is nan"):
        load_dataset(sparse)
    assert np.isfinite(load_dataset(data, encoding=npz().encoding).graph.features).all()


def test_a_model_is_given_weights_exactly_if_it_was_trained_on_them(npz):
    weights = np.array([2.0, 3, 3, 1, 4])
    plain, weighted = npz().encoding, npz(edge_weight=weights)
    with pytest.raises(InputError, match="trained without edge weights"):
        npz(encoding=plain, edge_weight=weights)
    with pytest.raises(InputError, match="trained with edge weights"):
        npz(encoding=weighted.encoding)
    assert not npz(encoding=plain, edge_weight=np.ones(5)).graph.is_weighted
    assert not npz(Layout(ignore="edge_weight"), plain, edge_weight=weights).graph.is_weighted
    assert (npz(encoding=weighted.encoding, weights=weights).graph.adjacency != weighted.graph.adjacency).nnz == 0


def test_numpy_arrays_in_pyg_data_count_like_tensors():
    masks = {f"{name}_mask": SETS[0] == number for number, name in enumerate(("train", "val", "test"))}
    dataset = load_dataset(Data(X, torch.tensor(EDGES.T), y=Y, edge_weight=np.array([2.0, 3, 3, 1, 4]), **masks))
    np.testing.assert_array_equal(dataset.graph.features, X)
    assert sp.triu(dataset.graph.adjacency).data.tolist() == [2, 3, 4]
    assert dataset.own_split.test.tolist() == [4]
