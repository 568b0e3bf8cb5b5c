"""Small graphs, and the installed commands."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import torch

from graphnas.data.build import build_graph
from graphnas.data.graph import Graph

TINY = "synthetic:nodes=200,degree=4,features=8,classes=3"
GAT = "first_order,gat,sum,concat,8,8,elu,first_order,gat,sum,avg,1,8,identity"
GCN = "first_order,gcn,sum,concat,1,16,relu,first_order,gcn,sum,avg,1,8,identity"


def random_graph(nodes=40, edges=50, features=9, sparse=False, seed=0):
    """The last three nodes are isolated."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(nodes, features)).astype(np.float32)
    adjacency = build_graph(x, *rng.integers(nodes - 3, size=(2, edges))).adjacency
    if sparse:
        x = sp.csr_array(x * (rng.random(x.shape) < 0.5))
    return Graph(x, adjacency)


def pyg_inputs(graph, dtype=torch.float64):
    """(x, edge_index)."""
    x = graph.features.toarray() if sp.issparse(graph.features) else graph.features
    return torch.tensor(x, dtype=dtype), torch.tensor(np.stack(graph.adjacency.nonzero()), dtype=torch.int64)


def command(name, *args):
    return [str(Path(sys.executable).with_name(name)), *map(str, args)]


def run(name, *args, **options):
    return subprocess.run(command(name, *args), capture_output=True, text=True, check=False, **options)


def run_json(name, *args, **options):
    finished = run(name, *args, "--json", **options)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)
