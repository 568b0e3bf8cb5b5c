import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

from graphnas.data.encoding import Encoding
from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError

VALUES = [1200.5, -3, 40, 7.25, 0, 900]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1200.5", "-3", "4e1", "7.25", "0", "+900"], ","),
        (["1,200.5", "\u22123", "40", "7.25", "0", "900"], "\t"),
        (["1.200,5", "-3", "40", "7,25", "0", "900"], ";"),
        (["1\u00a0200,5", "-3", "40", "7,25", "0", "900"], ";"),
    ],
)
def test_numbers_are_standardised(files, cells, separator):
    np.testing.assert_allclose(files.with_column(cells, separator=separator)[:, 0], zscore(VALUES), rtol=1e-5)


def test_an_unclear_decimal_mark_gets_a_question(files):
    cells = ["1,200", "3", "4", "500", "600", "700"]
    with pytest.raises(InputError, match=r"line 2: '1,200' .* --decimal"):
        files.with_column(cells, separator=";")
    for mark, first in (("point", 1200), ("comma", 1.2)):
        features = files.with_column(cells, separator=";", decimal=mark)
        np.testing.assert_allclose(features[:, 0], zscore([first, 3, 4, 500, 600, 700]), rtol=1e-5)


def test_missing_numbers_get_the_mean_and_a_mark(files):
    features = files.with_column(["1", "", "3", "N/A", "1", "3"])
    assert features.T.tolist() == [[-1, 0, 1, 0, -1, 1], [0, 1, 0, 1, 0, 0]]


def test_flags_lists_and_categories(files):
    assert files.with_column(["True", "false", "1", "0", "TRUE", "0"]).T.tolist() == [[1, 0, 1, 0, 1, 0]]
    assert files.with_column(["1 0 0", "[0; 1; 1]"] * 3, separator="\t")[:2].tolist() == [[1, 0, 0], [0, 1, 1]]
    assert files.with_column(["red", "Red", "red", "", "", "blue"]).argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 2]
    assert files.with_column(list("111223"), categorical=("x",)).sum(axis=0).tolist() == [3, 2, 1]
    with pytest.raises(InputError, match=r"line 7: '1 2 3 4' .* not a list of 3 numbers"):
        files.with_column(["1 0 0"] * 5 + ["1 2 3 4"])


@pytest.fixture
def mixed():
    """Nodes and edges with every kind of column."""
    rng = np.random.default_rng(0)
    nodes = pd.DataFrame({f"word{i}": rng.poisson(0.15, 200) for i in range(40)}).assign(
        id=[f"n{i}" for i in range(200)],
        label=rng.choice(["x", "y", None], 200),
        views=rng.lognormal(5, 2, 200),
        age=np.where(rng.random(200) < 0.1, np.nan, rng.normal(40, 9, 200)),
        city=rng.choice(["Oslo", "Lima", None], 200),
        bio=[f"text {i}" for i in range(200)],
    )
    ends = nodes.id.to_numpy()[rng.integers(200, size=(2, 900))]
    return nodes, pd.DataFrame({"source": ends[0], "target": ends[1], "weight": rng.random(900)})


def load(files, nodes, edges, **options):
    return files.load(nodes.to_csv(index=False), edges.to_csv(index=False), **options)


def dense(dataset):
    features = dataset.graph.features
    return features if isinstance(features, np.ndarray) else features.toarray()


def test_each_kind_of_column_is_scaled_its_own_way(files, mixed):
    nodes, _ = mixed
    dataset = load(files, *mixed)
    kinds = {encoder.name: encoder.kind for encoder in dataset.encoding.encoders}
    assert kinds == {"age": "numbers", "city": "categories", "views": "numbers"} | dict.fromkeys(
        nodes.columns[:40], "counts"
    )
    counts = np.log1p(nodes[sorted(nodes.columns[:40])].to_numpy())
    lengths = np.linalg.norm(counts, axis=1, keepdims=True).clip(1e-9)
    np.testing.assert_allclose(dense(dataset)[:, -40:], counts / lengths, atol=1e-6)
    assert dense(dataset)[:, 5].max() < zscore(nodes.views).max() / 2
    assert "Columns of nodes.csv that are not used: bio." in dataset.notes


@pytest.mark.parametrize("columns", [slice(None), ["id", "label"]])
def test_shuffled_rows_change_nothing(files, mixed, columns):
    nodes, edges = mixed[0].loc[:, columns], mixed[1]
    first, second = load(files, nodes, edges), load(files, *(t.sample(frac=1, random_state=1) for t in (nodes, edges)))
    assert (first.ids, first.encoding) == (second.ids, second.encoding)
    assert len({each.task(make_split(each, None, 0)).fingerprint for each in (first, second)}) == 1


def test_a_saved_encoding_reads_a_grown_graph(files, mixed):
    nodes, edges = mixed[0].rename(columns={"id": "user"}), mixed[1]
    trained = load(files, nodes, edges, id_column="user")
    encoding = Encoding.model_validate_json(trained.encoding.model_dump_json())
    newcomer = nodes.iloc[:1].assign(user="newcomer", city="Pune", age=1e6)
    grown = pd.concat([nodes, newcomer]).drop(columns="label").iloc[:, ::-1].rename(columns=str.upper)
    later = load(
        files, grown, pd.concat([edges, edges.iloc[:1].assign(source="newcomer", weight=500)]), encoding=encoding
    )
    np.testing.assert_array_equal(dense(later)[:200], dense(trained))
    assert dense(later)[200, :5].tolist() == [10, 0, 0, 0, 0]
    assert (later.graph.adjacency[:200, :200] != trained.graph.adjacency).nnz == 0
    assert (later.class_names, set(later.labels)) == (("x", "y"), {-1})
    for tables, message in (
        ((grown.drop(columns="AGE"), edges), "no column 'age' for a feature"),
        ((grown.assign(AGE="old"), edges), "'old' in column 'AGE' is not a plain number"),
        ((grown, edges.drop(columns="weight")), "no column 'weight' for the weights"),
    ):
        with pytest.raises(InputError, match=message):
            load(files, *tables, encoding=encoding)


def test_weights_that_a_model_cannot_use_are_refused(files, mixed):
    nodes, edges = mixed
    encoding = load(files, nodes, edges.drop(columns="weight")).encoding
    with pytest.raises(InputError, match="trained without edge weights"):
        load(files, nodes, edges, encoding=encoding)
    assert not load(files, nodes, edges, encoding=encoding, ignore=("weight",)).graph.is_weighted


def test_parquet_lists_are_vectors(files, mixed):
    nodes, edges = mixed
    vectors = np.random.default_rng(0).normal(size=(200, 3))
    nodes[["id", "label"]].assign(vector=list(vectors)).to_parquet(files.write(edges=edges.to_csv()) / "n.parquet")
    np.testing.assert_allclose(dense(load_dataset(files.folder, Layout(nodes="n.parquet"))), zscore(vectors), atol=1e-6)


def test_without_features_the_structure_tells_communities_apart(files):
    rng = np.random.default_rng(0)
    sources = rng.integers(100, size=600)
    edges = pd.DataFrame({"u": sources, "v": sources // 50 * 50 + rng.integers(50, size=600)})
    nodes = pd.DataFrame({"id": range(101), "label": np.arange(101) >= 50})
    dataset = load(files, nodes, edges)
    features = dense(dataset)
    assert np.corrcoef(features[:, 0], np.log1p(dataset.graph.degrees))[0, 1] > 0.95
    assert ((features[:100, 5:] @ features[0, 5:] > 0) == (np.arange(100) < 50)).all()
    assert "structural ones are used" in dataset.notes[-1]
    np.testing.assert_array_equal(dense(load(files, nodes[["id"]], edges, encoding=dataset.encoding)), features)


@pytest.mark.parametrize(
    ("name", "cells", "is_used"),
    [
        ("label_encoded", "010101", False),
        ("y", "737373", False),
        ("true_class", "uvuvuv", False),
        ("index", "012345", False),
        ("y", "737374", True),
        ("size", "010101", True),
    ],
)
def test_row_numbers_and_copies_of_the_label_give_no_feature(files, name, cells, is_used):
    rows = [
        ("id", "label", "x", name),
        *zip("abcdef", "pqpqpq", "314159", cells, strict=True),
        ("g", "", "2", cells[0]),
    ]
    encoders = files.load("\n".join(map(",".join, rows))).encoding.encoders
    assert (name in [encoder.name for encoder in encoders]) == is_used


def test_a_label_that_may_mean_no_label_is_pointed_out(files):
    assert "The label '-1' is a class" in files.load(files.nodes.replace("g,,", "g,-1,")).notes[-1]
