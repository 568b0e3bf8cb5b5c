import numpy as np
import pandas as pd
import pytest
from helpers import run_json

RARE, COMMON = "<b>rare</b>", "=common"
SEARCH = ("--samples", 3, "--epochs", 40, "--workers", 1, "--seeds", 2)


def imbalanced_tables(nodes=400):
    """One node in eight is rare, and its features only hint at that. The last ten have no label."""
    rng = np.random.default_rng(0)
    is_rare = np.arange(nodes) % 8 == 0
    ids = np.array(["007", "7", "NA", "-1", "@sum", *(f"n{i}" for i in range(5, nodes))])
    labels = np.where(np.arange(nodes) < nodes - 10, np.where(is_rare, RARE, COMMON), "")
    columns = {"size": rng.normal(1.2 * is_rare).round(3), "city": rng.choice(["Oslo", "Lima"], nodes)}
    edges = pd.DataFrame(rng.choice(ids, (2 * nodes, 2)), columns=["source", "target"])
    return pd.DataFrame({"id": ids, "label": labels, **columns}), edges.assign(weight=rng.integers(1, 9, len(edges)))


@pytest.fixture(scope="session")
def write_graph(tmp_path_factory):
    def write(change=lambda nodes, edges: (nodes, edges)):
        folder = tmp_path_factory.mktemp("graph")
        for name, table in zip(("nodes", "edges"), change(*imbalanced_tables()), strict=True):
            table.to_csv(folder / f"{name}.csv", index=False)
        return folder

    return write


@pytest.fixture(scope="session")
def searched(write_graph, tmp_path_factory):
    """The graph's folder, the search's folder, and the command's summary."""
    graph, out = write_graph(), tmp_path_factory.mktemp("run")
    return graph, out, run_json("graphnas", "search", graph, "--out", out, *SEARCH)
