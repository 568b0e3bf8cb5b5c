"""Files as people save them give the clean files' result, or a message that names the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from graphnas.data import limits
from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError


def content(dataset):
    split = make_split(dataset, None, 0)
    return dataset.ids, dataset.class_names, dataset.labels.tolist(), dataset.task(split).fingerprint


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def reverse_rows(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


SAVED_AS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: text.replace(",", " , "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "title": lambda text: "Export,,\n\n# from a, b\n" + text,
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n", 2) + ",\n,,\n",
    "trailing separator": each_line(lambda line: line + ","),
    "columns reversed": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "rows reversed": reverse_rows,
    "synonyms": lambda text: text.replace("id,label", "Node ID,CLASS").replace("source,target", "From,To"),
    "any two edge columns": lambda text: text.replace("source,target", "paper,paper"),
    "row numbers": lambda text: pd.read_csv(io.StringIO(text)).to_csv(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_other_forms_read_alike(files, form):
    assert content(files.load(*map(SAVED_AS[form], (files.nodes, files.edges)))) == content(files.load())


def test_dates_with_points_are_not_broken_numbers(files):
    rows = "".join(f"{i},{i % 2},{i},{i % 28 + 1:02}.01.{1900 + i}\n" for i in range(100))
    dataset = files.load("id,label,size,born\n" + rows, "source,target\n0,1")
    assert [encoder.name for encoder in dataset.encoding.encoders] == ["size"]


def numbered_labels(labels):
    return "id,label\n" + "".join(f"{i},{label}\n" for i, label in enumerate(list(labels) * 5)), "source,target\n0,1"


@pytest.mark.parametrize("labels", [range(18, 80), range(0, 3000, 100), [f"{age}.0" for age in range(18, 80)]])
def test_many_whole_numbers_are_classes_only_on_request(files, labels):
    with pytest.raises(InputError, match=r"line \d+.*looks continuous.*--categorical"):
        files.load(*numbered_labels(labels))
    assert len(files.load(*numbered_labels(labels), categorical=("Label",)).class_names) == len(labels)


@pytest.mark.parametrize(
    "labels", [range(40), [1, *range(5, 48)], range(2000, 2020), [f"{i:03}" for i in range(5, 40)]]
)
def test_class_numbers_and_codes_are_not_taken_for_measures(files, labels):
    assert len(files.load(*numbered_labels(labels)).class_names) == len(labels)


def test_gzip_and_parquet_read_alike(files, tmp_path):
    (folder := tmp_path / "other").mkdir()
    pd.read_csv(io.StringIO(files.nodes), index_col="id").to_parquet(folder / "Nodes.PARQUET")
    (folder / "edges.tsv.gz").write_bytes(gzip.compress(files.edges.replace(",", "\t").encode()))
    assert content(load_dataset(folder)) == content(files.load())
    for name, message in (("edges.tsv.gz", "Cannot unpack"), ("Nodes.PARQUET", "as Parquet")):
        (folder / name).write_bytes((folder / name).read_bytes()[:-12])
        with pytest.raises(InputError, match=message):
            load_dataset(folder)


def test_flags_name_the_rest(files):
    clean = content(files.load())
    nodes, edges = (text.split("\n", 1)[1] for text in (files.nodes, files.edges))
    assert content(files.load(nodes, edges.replace(",", " "), no_header=True, label_column="2")) == clean
    assert content(files.load(edges=edges, no_edge_header=True)) == clean
    assert content(files.load("who,pet,size\n" + nodes, id_column="who", label_column="Pet")) == clean
    accented = files.nodes.replace("cat", "café").encode("cp1252")
    assert files.load(accented, text_encoding="cp1252").class_names == ("café", "dog")
    with pytest.raises(InputError, match="line 2: this is not utf-8 text"):
        files.load(accented)


def test_ids_and_labels_stay_text(files):
    dataset = files.load('id,label\n007,NA\n7,01\nNA,1\n"a,\nb",\n10,1\n', "source,target\n007,NA\n")
    assert dataset.ids == ["7", "10", "NA", "007", "a,\nb"]
    assert [dataset.class_names[label] for label in dataset.labels[:4]] == ["01", "1", "1", "NA"]
    assert dataset.labels[4] == -1
    assert np.stack(dataset.graph.adjacency.nonzero()).tolist() == [[2, 3], [3, 2]]


def test_both_unicode_forms_of_a_label_are_one_class(files):
    nodes = files.nodes.replace("cat", "cafe\u0301", 1).replace("cat", "caf\u00e9")
    assert files.load(nodes).labels.tolist() == [0, 1, 0, 1, 0, 1, -1]


def test_a_second_form_of_the_label_is_no_feature(files):
    dataset = files.load("id,label,Label Name,size\na,0,cat,1\nb,1,dog,2\nc,0,cat,3\n", "source,target")
    assert [encoder.name for encoder in dataset.encoding.encoders] == ["size"]


def test_a_parquet_range_index_can_hold_the_ids(tmp_path):
    pd.DataFrame({"label": list("pqp")}, pd.RangeIndex(5, 8, name="id")).to_parquet(tmp_path / "nodes.parquet")
    pd.DataFrame({"source": [5], "target": [7]}).to_parquet(tmp_path / "edges.parquet")
    assert load_dataset(tmp_path).ids == ["5", "6", "7"]


def test_weights_are_used_in_units_of_their_mean(files):
    dataset = files.load(edges="from,to,Weight\na,b,10\na,b,20\nb,a,5\nc,d,10\ne,e,99\nf,g,0\n")
    adjacency = dataset.graph.adjacency
    assert (adjacency.nnz, adjacency[0, 1], adjacency[1, 0], adjacency[2, 3]) == (4, 1.5, 1.5, 0.5)
    assert "Self-loops dropped: 1" in dataset.notes[0]
    assert not files.load(edges="from,to,weight\na,b,10\nb,c,1", ignore=("weight",)).graph.is_weighted


def with_split(files, *values, header="split"):
    rows = zip(files.nodes.splitlines(), (header, *values), strict=True)
    return files.load("\n".join(map(",".join, rows)))


def test_a_given_split(files):
    def sets(dataset):
        return [nodes.tolist() for nodes in vars(make_split(dataset, None, 0)).values()]

    assert sets(with_split(files, "Train", "train", "valid", "TEST", "test", "", "test")) == [[0, 1], [2], [3, 4]]
    masked = with_split(files, *["1,0,0"] * 2, "0,True,0", *["0,0,1"] * 4, header="train_mask,val_mask,test_mask")
    assert (sets(masked), masked.graph.num_features) == ([[0, 1], [2], [3, 4, 5]], 1)
    _, val, test = sets(with_split(files, "train", "train", "val", "val", "val", "val", "test"))
    assert (len(val), sorted(val + test)) == (2, [2, 3, 4, 5])
    with pytest.raises(InputError, match="empty validation set"):
        sets(with_split(files, *["train"] * 4, "test", "test", "val"))
    with pytest.raises(InputError, match="line 4: 'holdout' in column 'split'"):
        with_split(files, "train", "val", "holdout", *["test"] * 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c,d\n", "\n\nc,zz\n", r"edges.csv, line 6: 'zz' in column 'target' is not an id in .*nodes.csv"),
        ("e,cat,5", "b,cat,5", r"nodes.csv, line 6: 'b' in column 'id' repeats the id on line 3"),
        ("e,cat,5", ",cat,5", r"nodes.csv, line 6: '' in column 'id' is blank"),
        ("dog,4", "dog,-inf", r"nodes.csv, line 5: '-inf' in column 'size' is infinite"),
        ("dog,4", "dog,1e300", r"line 5: '1e300' in column 'size' is infinite, or too large"),
        ("dog,4", "dog,four", r"line 5: 'four' in column 'size' is not a plain number"),
        ("dog,4", "dog,4,4", r"line 5: 'd,dog,4,4' has 4 values, not 3"),
        ("dog,4", 'dog,"4', r"line 5: a quote is opened and never closed"),
        ("dog", "cat", r"line 2: 'cat' in column 'label' is the only label"),
        ("d,dog", "d,cat|dog", r"line 5: 'cat\|dog' .* several labels"),
        ("d,dog", "d,\"['cat', 'dog']\"", r"line 5: .* several labels"),
        ("d,dog", "d,Dog", r"line 5: 'Dog' .* another spelling of the label 'dog'"),
        ("g,,7\n", "g,,7\nTotal,,22.5\n", r"line 9: 'Total' .* row of totals"),
        ("label,size", "label,class", r"which column is the label, 'label' or 'class'\?"),
        ("label,size", "label,label", r"which column is the label"),
        ("label,size", "pet,size", r"which column is the label\? The columns are 'id', 'pet', 'size'"),
        ("source,target\n", "", r"edges.csv: which column is the source\?.*--no-edge-header"),
    ],
)
def test_errors_name_file_line_and_value(files, old, new, message):
    with pytest.raises(InputError, match=message):
        files.load(files.nodes.replace(old, new), files.edges.replace(old, new))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nodes": ""}, "nodes.csv is empty"),
        ({"nodes": "id,label"}, "no rows"),
        ({"nodes": "id,label\n" + ",\n".join("abcdefg") + ","}, "has no labels"),
        ({"nodes": "id,label\n" + "\n".join(f"{n},0.{i}7" for i, n in enumerate("abcdefg"))}, "line 2.*continuous"),
        ({"nodes": "id,label,key\n1,p,a\n2,q,b\n", "edges": "u,v\na,b"}, "use its column 'key': pass that to --id"),
        ({"edges": "source,target,amount\na,b,3"}, r"is column 'amount' the edges' weight\?"),
        ({"edges": "source,target,weight\na,b,3\nb,c,-1"}, "line 3: '-1' in column 'weight'"),
        ({"edges": "source,target,weight\na,b,\nb,c,1"}, "line 2: '' in column 'weight'"),
        ({"label_column": "pet"}, "no column 'pet' for --label-column"),
        ({"label_column": "id", "id_column": "id"}, "must differ"),
        ({"ignore": ("sise",)}, "column 'sise' for --ignore"),
        ({"text_encoding": "klingon"}, "unknown encoding"),
        ({"decimal": "dot"}, "'point' or 'comma', not 'dot'"),
    ],
)
def test_other_errors(files, change, message):
    with pytest.raises(InputError, match=message):
        files.load(**change)


def test_missing_and_rival_files(files):
    folder = files.write()
    (folder / "edges.tsv").write_text(files.edges)
    with pytest.raises(InputError, match=r"has edges\.csv, edges\.tsv\. Choose one with --edges"):
        load_dataset(folder)
    assert load_dataset(folder, Layout(edges="edges.tsv")).graph.num_edges == 6
    (folder / "nodes.csv").unlink()
    with pytest.raises(InputError, match=r"has no nodes\.csv"):
        load_dataset(folder)


@pytest.mark.parametrize("what", limits.LIMITS)
def test_limits(files, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 1)
    with pytest.raises(InputError, match=f"{what}, and the limit is 1"):
        files.load()
