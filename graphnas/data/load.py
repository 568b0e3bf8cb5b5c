"""From what the user typed as DATA to a `Dataset`."""

from pathlib import Path

from graphnas.data.benchmarks import GNN_BENCHMARK, PLANETOID, load_gnn_benchmark, load_planetoid
from graphnas.data.graph import Dataset
from graphnas.data.synthetic import small_graph
from graphnas.errors import InputError

NAMES = (*PLANETOID, *GNN_BENCHMARK, "synthetic")


def load_dataset(data: str | Path) -> Dataset:
    name = str(data).lower()
    if name in PLANETOID:
        return load_planetoid(name)
    if name in GNN_BENCHMARK:
        return load_gnn_benchmark(name)
    if name == "synthetic":
        return small_graph()
    raise InputError(f"{data} is not the name of a data set ({', '.join(NAMES)}).")
