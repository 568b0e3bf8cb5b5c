"""The citation, co-authorship and co-purchase graphs of the papers."""

import io
from itertools import chain

import numpy as np
import scipy.sparse as sp

from graphnas.data.build import build_graph, normalise_rows, stored_csr
from graphnas.data.fetch import read_published, unpickle_published
from graphnas.data.graph import UNLABELLED, Dataset, Graph, Split, numbered
from graphnas.data.splits import per_class_split

PLANETOID = ("cora", "citeseer", "pubmed")
GNN_BENCHMARK = {
    "cs": "ms_academic_cs",
    "physics": "ms_academic_phy",
    "computers": "amazon_electronics_computers",
    "photo": "amazon_electronics_photo",
}


def load_planetoid(name: str) -> Dataset:
    y, allx, ally, tx, ty, neighbours = (
        unpickle_published(f"planetoid/ind.{name}.{part}") for part in ("y", "allx", "ally", "tx", "ty", "graph")
    )
    test = np.array(read_published(f"planetoid/ind.{name}.test.index").split(), np.int64)
    # Citeseer's test range skips 15 nodes, which are left without features or a label.
    node_of_row = np.concatenate([np.arange(len(ally)), test])
    labels = np.full(test.max() + 1, UNLABELLED)
    labels[node_of_row] = np.concatenate([ally, ty]).argmax(axis=1)
    rows = sp.vstack([allx, tx]).tocoo()
    features = sp.csr_array((rows.data, (node_of_row[rows.row], rows.col)), shape=(len(labels), rows.shape[1]))
    sources = np.repeat(list(neighbours), [len(targets) for targets in neighbours.values()])
    targets = np.fromiter(chain.from_iterable(neighbours.values()), np.int32)
    split = Split(np.arange(len(y)), np.arange(len(y), len(y) + 500), np.sort(test))
    return _dataset(name, build_graph(normalise_rows(features), sources, targets), labels, split)


def load_gnn_benchmark(name: str) -> Dataset:
    with np.load(io.BytesIO(read_published(f"gnn-benchmark/{GNN_BENCHMARK[name]}.npz"))) as arrays:
        counts, adjacency, labels = stored_csr(arrays, "attr"), stored_csr(arrays, "adj"), arrays["labels"]
    graph = build_graph(normalise_rows(counts > 0), *adjacency.nonzero())
    return _dataset(name, graph, labels, per_class_split(labels, _torch_permutation(len(labels))))


def _dataset(name: str, graph: Graph, labels: np.ndarray, semi: Split) -> Dataset:
    notes = ("Each node's features sum to 1.",)
    return Dataset(name, graph, labels, numbered(labels.max() + 1), semi, "semi", notes=notes)


def _torch_permutation(size: int) -> np.ndarray:
    """What `torch.randperm` gives with seed 0, so that a PyG script can draw the same split."""
    order = list(range(size))
    for i, draw in enumerate(np.random.RandomState(0).randint(2**32, size=size, dtype=np.uint32).tolist()):
        j = i + draw % (size - i)
        order[i], order[j] = order[j], order[i]
    return np.array(order)
