"""From a user's files to predictions."""

import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from helpers import run
from sklearn.metrics import f1_score, precision_recall_fscore_support

import graphnas
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.model.predictions import write_predictions


def read_text_table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def answers_on_test_nodes(graph, out):
    dataset = load_dataset(graph)
    test = make_split(dataset, None, 0).test
    return np.array(dataset.class_names)[dataset.labels[test]], graphnas.load(out).predict(graph)["label"][test]


def test_predict_labels_every_node_and_writes_no_formula(searched, tmp_path):
    graph, out, _ = searched
    assert run("graphnas", "predict", out, graph, "--out", tmp_path / "new/p.csv").returncode == 0
    written, expected = read_text_table(tmp_path / "new/p.csv"), graphnas.load(out).predict(graph)
    assert list(written) == ["id", "label", "confidence"]
    assert set(written["id"]) == set(read_text_table(graph / "nodes.csv")["id"]) - {"@sum"} | {"'@sum"}
    assert written["label"].tolist() == expected["label"].replace("=common", "'=common").tolist()
    np.testing.assert_allclose(written["confidence"].astype(float), expected["confidence"], atol=2e-6)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((text, text) for text in ("-1", "+2.5e3", "a=b", "é,\n", '"q"', "a\rb")),
        *((text, f"'{text}") for text in ("=1+1", "-1+1", "+x", "@a", "\t1", " =1", "-1\n")),
    ],
)
def test_only_formulas_are_changed(text, cell, tmp_path):
    write_predictions(pd.DataFrame({"id": [text], "label": [text], "confidence": [0.5]}), tmp_path / "p.csv")
    assert read_text_table(tmp_path / "p.csv").to_numpy().tolist() == [[cell, cell, "0.5"]]


def test_a_semicolon_cannot_start_a_formula_cell(tmp_path):
    write_predictions(pd.DataFrame({"id": ["a;=1"], "label": ["b"], "confidence": [0.5]}), tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_text().splitlines()[1].startswith('"a;=1"')


def test_predict_never_overwrites_its_inputs(searched):
    graph, out, _ = searched
    for path in (graph / "nodes.csv", out / "manifest.json"):
        before, finished = path.read_bytes(), run("graphnas", "predict", out, graph, "--out", path)
        assert (finished.returncode, path.read_bytes()) == (2, before)
        assert "choose another name" in finished.stderr


def test_imbalanced_labels_do_not_end_in_the_majority_class(searched):
    graph, out, summary = searched
    truth, answers = answers_on_test_nodes(graph, out)
    assert summary["metric"] == "macro-f1"
    assert summary["majority_acc"] == pytest.approx((truth == "=common").mean())
    assert summary["majority_score"] == pytest.approx(f1_score(truth, ["=common"] * len(truth), average="macro"))
    assert min(summary["test_score"], summary["no_graph_score"]) > summary["majority_score"]
    assert (answers[truth != "=common"] != "=common").mean() >= 0.4


def test_the_saved_model_is_the_seed_with_the_best_validation_score(searched):
    graph, out, summary = searched
    runs = pd.read_json(out / "tests.jsonl", lines=True).sort_values("seed")
    runs = runs[runs["architecture"] == summary["architecture"]]
    saved = runs.loc[runs["val_score"].idxmax()]
    assert f1_score(*answers_on_test_nodes(graph, out), average="macro") == pytest.approx(saved["test_score"])


def test_the_report_shows_each_class_as_text(searched):
    graph, out, summary = searched
    words, parser = [], HTMLParser()
    parser.handle_data = lambda text: words.extend(text.split())
    parser.feed((out / "report.html").read_text(encoding="utf-8"))
    truth, answers = answers_on_test_nodes(graph, out)
    by_class = precision_recall_fscore_support(truth, answers, average=None)
    for name, *scores, nodes in zip(np.unique(truth), *by_class, strict=True):
        assert words[words.index(name) + 1 :][:4] == [str(nodes), *(f"{100 * score:.1f}" for score in scores)]
    assert summary["architecture"] in "".join(words)


def test_a_search_that_never_reached_the_edges_says_so(write_graph, tmp_path):
    graph, caution = write_graph(), "before any model that reads the edges"
    for samples, warns in ((1, True), (6, False)):
        flags = "--samples", samples, "--epochs", 5, "--workers", 1, "--seeds", 1
        finished = run("graphnas", "search", graph, "--out", tmp_path, *flags)
        assert finished.returncode == 0, finished.stderr
        assert (caution in finished.stderr) == warns
        assert (caution in (tmp_path / "report.html").read_text(encoding="utf-8")) == warns


def test_row_order_and_new_nodes_change_no_prediction(searched, write_graph):
    def grow_and_shuffle(nodes, edges):
        newcomers = pd.DataFrame({"id": ["new1", "new2"], "size": [99, None], "city": ["Rome", "Oslo"]})
        nodes = pd.concat([nodes.drop(columns="label"), newcomers])
        edges = pd.concat([edges, pd.DataFrame({"source": ["new1"], "target": ["new2"], "weight": [500]})])
        return (table.sample(frac=1, random_state=0).iloc[:, ::-1] for table in (nodes, edges))

    graph, out, _ = searched
    before, after = (graphnas.load(out).predict(g).set_index("id") for g in (graph, write_graph(grow_and_shuffle)))
    assert len(after) == len(before) + 2
    pd.testing.assert_frame_equal(after.loc[before.index], before)


def test_a_rerun_restores_a_lost_model(searched, tmp_path):
    graph, out, summary = searched
    copy = shutil.copytree(out, tmp_path / "run")
    (copy / "model.safetensors").unlink()
    result = graphnas.search(graph, out=copy, samples=3, epochs=40, workers=1, seeds=2)
    assert result.summary == summary
    assert (copy / "model.safetensors").read_bytes() == (out / "model.safetensors").read_bytes()


def test_a_search_overwrites_no_file_that_it_did_not_write(searched, tmp_path):
    graph, out, _ = searched
    (tmp_path / "report.html").write_text("mine")
    retrained = shutil.copytree(out, tmp_path / "run")
    graphnas.load(out).save(retrained)
    for folder in (tmp_path, retrained):
        with pytest.raises(graphnas.InputError, match="would be lost"):
            graphnas.search(graph, out=folder, samples=3, epochs=40, workers=1, seeds=2, categorical="city")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("manifest.json", lambda old: json.dumps(json.loads(old) | {"version": 2}).encode(), "newer"),
        ("manifest.json", lambda old: json.dumps(json.loads(old) | {"features": 9}).encode(), "does not describe"),
        ("manifest.json", lambda old: old[:50], "not valid JSON"),
        ("model.safetensors", lambda old: old[:-4], "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(name, change, message, searched, tmp_path):
    copy = shutil.copytree(searched[1], tmp_path / "run")
    (copy / name).write_bytes(change((copy / name).read_bytes()))
    with pytest.raises(graphnas.InputError, match=message):
        graphnas.load(copy)


def test_a_missing_model_or_column_is_named(searched, write_graph, tmp_path):
    with pytest.raises(graphnas.InputError, match="holds no model"):
        graphnas.load(tmp_path)
    with pytest.raises(graphnas.InputError, match="city"):
        graphnas.load(searched[1]).predict(write_graph(lambda nodes, edges: (nodes.drop(columns="city"), edges)))
