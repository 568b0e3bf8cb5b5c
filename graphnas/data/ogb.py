"""Open Graph Benchmark data sets, read from their raw files: ogb's own loaders fail on current torch."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from graphnas.data.build import build_graph
from graphnas.data.fetch import data_folders
from graphnas.data.graph import Dataset, Split, numbered
from graphnas.errors import InputError

SPLIT_KINDS = {"ogbn-arxiv": "time", "ogbn-products": "sales_ranking"}
ARCHIVES = "https://snap.stanford.edu/ogb/data/nodeproppred"


def load_ogb(name: str) -> Dataset:
    root = _find(name)
    features = _read(root / "raw/node-feat.csv.gz", np.float32)
    labels = _read(root / "raw/node-label.csv.gz", np.int64)[:, 0]
    edges = _read(root / "raw/edge.csv.gz", np.int32)
    splits = root / "split" / SPLIT_KINDS[name]
    sets = [np.sort(_read(splits / f"{part}.csv.gz", np.int64)[:, 0]) for part in ("train", "valid", "test")]
    nodes, rows = (_read(root / f"raw/num-{what}-list.csv.gz", np.int64)[0, 0] for what in ("node", "edge"))
    in_range = all(ids.min() >= 0 and ids.max() < nodes for ids in (edges, *sets))
    if not (len(features) == len(labels) == nodes and edges.shape == (rows, 2) and in_range):
        raise InputError(f"The files in {root} do not agree on {nodes:,} nodes and {rows:,} edges. Unpack them again.")
    graph = build_graph(features, edges[:, 0], edges[:, 1])
    return Dataset(name, graph, labels, numbered(labels.max() + 1), Split(*sets))


def _find(name: str) -> Path:
    short, folders = name.removeprefix("ogbn-"), data_folders()
    # ogb renames the archive's folder when it unpacks it.
    for root in (folder / inner for folder in folders for inner in (f"ogbn_{short}", short)):
        if (root / "raw").is_dir():
            return root
    raise InputError(f"{name} was not found. Download {ARCHIVES}/{short}.zip and unpack it in {folders[0]}")


def _read(path: Path, dtype: type) -> np.ndarray:
    try:
        with csv.open_csv(path, csv.ReadOptions(autogenerate_column_names=True)) as first_block:
            names = first_block.schema.names
        types = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.from_numpy_dtype(dtype)), null_values=[])
        table = csv.read_csv(path, csv.ReadOptions(column_names=names, use_threads=False), convert_options=types)
    except (pa.ArrowInvalid, OSError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    return np.column_stack([column.to_numpy() for column in table.columns])
