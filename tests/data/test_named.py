import gzip
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch_geometric.io import read_npz, read_planetoid_data
from torch_geometric.utils import remove_self_loops, to_undirected

from graphnas.data import fetch
from graphnas.data.graph import UNLABELLED
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError
from graphnas.training.metrics import score


def assert_same_edges(graph, edge_index):
    expected = to_undirected(remove_self_loops(torch.as_tensor(edge_index))[0])
    np.testing.assert_array_equal(np.stack(graph.adjacency.nonzero()), expected)


def assert_matches_pyg(dataset, data, sets):
    assert_same_edges(dataset.graph, data.edge_index)
    np.testing.assert_allclose(dataset.graph.features.toarray(), torch.nn.functional.normalize(data.x, p=1), atol=1e-6)
    known = dataset.labels != UNLABELLED
    np.testing.assert_array_equal(dataset.labels[known], data.y[known])
    for ours, theirs in zip(vars(make_split(dataset, None, 5)).values(), sets, strict=True):
        np.testing.assert_array_equal(ours, theirs.sort().values)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "fillers"), [("cora", 0), ("citeseer", 15), ("pubmed", 0)])
def test_citation_graphs_match_pyg(real_data, tmp_path, name, fillers):
    for path in fetch.catalogue():
        if f"ind.{name}." in path:
            (tmp_path / path.split("/")[1]).write_bytes(fetch.read_published(path))
    data, dataset = read_planetoid_data(str(tmp_path), name), load_dataset(name.upper())
    assert_matches_pyg(dataset, data, [m.nonzero()[:, 0] for m in (data.train_mask, data.val_mask, data.test_mask)])
    assert (dataset.labels == UNLABELLED).sum() == fillers


def test_photo_matches_pyg_and_a_split_drawn_with_torch(real_data, tmp_path):
    (tmp_path / "photo.npz").write_bytes(fetch.read_published("gnn-benchmark/amazon_electronics_photo.npz"))
    data = read_npz(str(tmp_path / "photo.npz"))
    order = torch.randperm(data.num_nodes, generator=torch.Generator().manual_seed(0))
    classes = [order[data.y[order] == label] for label in data.y.unique()]
    sets = [torch.cat([nodes[cut] for nodes in classes]) for cut in (slice(20), slice(20, 50), slice(50, None))]
    assert_matches_pyg(load_dataset("photo"), data, sets)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("cs", (18333, 81894, 6805, 15)), ("physics", (34493, 247962, 8415, 5)), ("computers", (13752, 245861, 767, 10))],
)
def test_published_sizes(real_data, name, sizes):
    dataset = load_dataset(name)
    graph = dataset.graph
    assert (graph.num_nodes, graph.num_edges, graph.num_features, len(dataset.class_names)) == sizes


def test_citeseer_fillers_are_in_no_sup_set(real_data):
    assert [len(nodes) for nodes in vars(make_split(load_dataset("citeseer"), "sup", 0)).values()] == [2327, 495, 490]


def test_named_data_loads_without_the_slow_libraries():
    script = "import sys; from graphnas.data.load import load_dataset; load_dataset('synthetic'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "pandas", "pyarrow", "pooch"} & set(modules)


def test_generated_graphs_depend_on_their_seed_alone():
    first, again, other = (load_dataset(f"synthetic:nodes=300, seed={seed}") for seed in (1, 1, 2))
    prints = [dataset.task(dataset.own_split).fingerprint for dataset in (first, again, other)]
    assert prints[0] == prints[1] != prints[2]
    assert first.generated
    assert load_dataset(first.name).name == first.name


def test_a_generated_graph_is_heavy_tailed_and_its_labels_need_the_neighbours():
    dataset = load_dataset("synthetic:nodes=5000,degree=60,features=40,classes=6")
    graph, labels, split = dataset.graph, dataset.labels, dataset.own_split
    assert graph.degrees.mean() == pytest.approx(60, rel=0.05)
    assert graph.degrees.max() > 10 * np.median(graph.degrees)
    assert len(split.train) == pytest.approx(0.66 * 5000, rel=0.01)

    def linear_accuracy(x):
        x = np.column_stack([x, np.ones(len(x))])
        weights = np.linalg.lstsq(x[split.train], np.eye(6)[labels[split.train]])[0]
        return ((x @ weights).argmax(axis=1) == labels)[split.test].mean()

    averaged = graph.adjacency @ graph.features / graph.degrees[:, None]
    assert linear_accuracy(graph.features) + 0.15 < linear_accuracy(averaged) < 0.96


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("corra", "corra is not a folder, a file, or the name of a data set"),
        ("synthetic:node=5", "The keys are nodes"),
        ("synthetic:classes=1", "classes: Input should be greater"),
        ("synthetic:nodes=60,degree=100", "as many nodes as its degree"),
        ("synthetic:nodes=1000000000", "1,000,000,000 nodes, and the limit is"),
        ("synthetic:nodes=1000000,features=50000", "values, and the limit is"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(InputError, match=message):
        load_dataset(name)


@pytest.fixture
def ogb_root(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHNAS_DATA", str(tmp_path))
    monkeypatch.setattr(fetch, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path


def write_ogb(root, kind):
    rng = np.random.default_rng(0)
    tables = {
        "raw/edge": rng.integers(30, size=(70, 2)),
        "raw/num-node-list": [30],
        "raw/num-edge-list": [70],
        "raw/node-feat": rng.normal(size=(30, 4)).round(3),
        "raw/node-label": np.arange(30) % 3,
        "raw/node_year": np.full(30, 2020),
    }
    sets = np.split(rng.permutation(30), 3)
    tables |= {f"split/{kind}/{part}": nodes for part, nodes in zip(("train", "valid", "test"), sets, strict=True)}
    for name, values in tables.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(root / f"{name}.csv.gz", values, "%s", ",")
    (root / "RELEASE_v1.txt").touch()
    (root / "processed").mkdir()


@pytest.mark.parametrize(("name", "kind"), [("ogbn-arxiv", "time"), ("ogbn-products", "sales_ranking")])
def test_ogb_files_read_as_ogb_reads_them(ogb_root, monkeypatch, name, kind):
    monkeypatch.setitem(sys.modules, "outdated", None)  # or importing ogb would look online for a newer version
    ogb = pytest.importorskip("ogb.nodeproppred", reason="needs the ogb extra")
    write_ogb(ogb_root / name.replace("-", "_"), kind)
    ours, theirs = load_dataset(name), ogb.NodePropPredDataset(name, str(ogb_root))
    assert_same_edges(ours.graph, theirs.graph["edge_index"])
    np.testing.assert_array_equal(ours.graph.features, theirs.graph["node_feat"])
    np.testing.assert_array_equal(ours.labels, theirs.labels[:, 0])
    for nodes, expected in zip(vars(make_split(ours, None, 0)).values(), theirs.get_idx_split().values(), strict=True):
        np.testing.assert_array_equal(nodes, np.sort(expected))
    logits = torch.randn(30, 3, generator=torch.Generator().manual_seed(0))
    expected = ogb.Evaluator(name).eval({"y_true": theirs.labels, "y_pred": logits.argmax(1, keepdim=True)})
    assert score("accuracy", logits, ours.labels) == pytest.approx(expected["acc"])


def test_missing_or_incomplete_ogb_files(ogb_root):
    with pytest.raises(InputError, match=rf"arxiv\.zip and unpack it in {ogb_root}"):
        load_dataset("ogbn-arxiv")
    write_ogb(ogb_root / "arxiv", "time")
    (ogb_root / "arxiv/raw/edge.csv.gz").write_bytes(gzip.compress(b"0,1\n"))
    with pytest.raises(InputError, match="do not agree on 30 nodes and 70 edges"):
        load_dataset("ogbn-arxiv")
