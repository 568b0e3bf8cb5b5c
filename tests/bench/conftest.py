import zlib

import numpy as np
import pytest

from bench.methods import SEARCHED
from bench.rows import Row, Search, pack_hits


def _simulated(method="gcn", accuracy=0.8, seeds=5, *, children=0, nodes=500, draw=0, **fields):
    """Rows of a method whose true accuracy is known. A node is about as hard for one method as for another."""
    fields = {"experiment": "table3", "dataset": "cora", "split": "semi", "method": method} | fields
    if children:
        column = {"dataset": fields["dataset"], "split": fields["split"].replace("rand", "sup")}
        fields = {"search": Search(method=method, children=children, seed=0, **column)} | fields
        cell = "1,gat_6,1,gcn,2,sage,3,arma,concat,tanh,lr=0.01,dropout=0.9,weight_decay=0.0001,hidden=64"
        fields = {"architecture": cell if method in SEARCHED else f"{method},hidden=16"} | fields
    rows = []
    for seed in range(seeds):
        test_set = seed if fields["split"] == "rand" else -1
        own = zlib.crc32(method.encode())
        shared = np.random.default_rng([draw, test_set + 1]).random(nodes)
        quirks = np.random.default_rng([draw, test_set + 1, own]).normal(0, 0.05, nodes)
        luck = np.random.default_rng([draw, seed, own, 1]).normal(0, 0.02, nodes)
        hits = (shared + quirks + luck) % 1 < accuracy
        scores = {"val_acc": accuracy, "test_acc": hits.mean(), "hits": pack_hits(hits), "test_set": str(test_set)}
        rows.append(
            Row(**{"status": "ok", "seconds": 1, "epochs": 300, "test_nodes": nodes} | scores | {"seed": seed} | fields)
        )
    return rows


@pytest.fixture(scope="session")
def simulated():
    return _simulated
