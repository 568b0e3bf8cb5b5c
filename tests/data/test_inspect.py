import json

import pandas as pd
import pytest
from helpers import run, run_json

from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.data.summary import summarise

SIZES = ("nodes", "edges", "features", "classes", "labelled")


def test_inspect_shows_what_was_understood(files):
    folder = files.write(files.nodes.replace("label", "pet"), "source,target,cost\na,c,1\nc,a,2\na,b,3\nb,g,4\nd,d,5\n")
    flags = ("--label-column", "pet", "--ignore", "cost")
    summary = run_json("graphnas", "inspect", folder, *flags)
    assert [summary[key] for key in (*SIZES, "isolated", "homophily")] == [7, 3, 1, 2, 6, 3, 0.5]
    assert summary["class_counts"] == {"cat": 3, "dog": 3}
    assert (summary["columns"]["label"], summary["columns"]["numbers"]) == (["pet"], ["size"])
    text = run("graphnas", "inspect", folder, *flags).stdout
    assert "cat: 3, dog: 3" in text
    assert "Columns of edges.csv that are not used: cost." in text


def test_bad_input_is_one_line_and_exit_code_2(files):
    finished = run("graphnas", "inspect", files.write(edges="source,target\na,zz\n"), "--json")
    assert (finished.returncode, finished.stdout, finished.stderr.count("\n")) == (2, "", 1)
    assert "line 2: 'zz'" in finished.stderr


@pytest.fixture
def extra(real_data):
    if not (real_data / "extra").is_dir():
        pytest.skip("needs Cora-LINQS, Texas, Minesweeper and Twitch in $GRAPHNAS_DATA/extra")
    return real_data / "extra"


TEXAS = Layout("out1_node_feature_label.txt", "out1_graph_edges.txt", split_file="texas_split_0.6_0.2_2.npz")


@pytest.mark.parametrize(
    ("path", "layout", "expected"),
    [
        ("cora-linqs", Layout("cora.content", "cora.cites", no_header=True), [2708, 5278, 1433, 7, 2708, 1624]),
        ("texas", TEXAS, [183, 279, 1703, 5, 183, 87]),
        ("minesweeper/minesweeper.npz", Layout(split_index=9), [10000, 39402, 7, 2, 10000, 5000]),
    ],
)
def test_graphs_as_their_authors_ship_them(extra, path, layout, expected):
    summary = summarise(load_dataset(extra / path, layout), None, 0)
    assert [summary[key] for key in (*SIZES, "train")] == expected


def test_twitch_after_spreading_its_json(extra, tmp_path):
    games = pd.Series(json.loads((extra / "twitch-engb/ENGB.json").read_text())).explode()
    flags = pd.get_dummies(games, prefix="game").groupby(level=0).max().rename(index=int)
    pd.read_csv(extra / "twitch-engb/ENGB_target.csv").join(flags, on="new_id").to_parquet(tmp_path / "nodes.parquet")
    layout = Layout(edges=str(extra / "twitch-engb/ENGB_edges.csv"), id_column="new_id", label_column="mature")
    summary = summarise(load_dataset(tmp_path, layout), None, 0)
    assert [summary[key] for key in SIZES] == [7126, 35324, 2545 + 3, 2, 7126]
