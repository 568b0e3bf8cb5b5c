"""From what the user gave as DATA to a `Dataset`. Each reader is imported when needed, as some are slow to import."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphnas.data.benchmarks import GNN_BENCHMARK, PLANETOID, load_gnn_benchmark, load_planetoid
from graphnas.data.graph import Dataset
from graphnas.data.layout import Layout
from graphnas.errors import InputError

if TYPE_CHECKING:
    from graphnas.data.encoding import Encoding

OGB = ("ogbn-arxiv", "ogbn-products")
NAMES = (*PLANETOID, *GNN_BENCHMARK, *OGB, "synthetic", "synthetic-reddit")


def load_dataset(data: str | Path | Any, layout: Layout | None = None, encoding: Encoding | None = None) -> Dataset:
    """Load a data set by name, a folder of tables, an .npz file or a PyG `Data`.

    Pass a model's `encoding` to load a graph for prediction: labels are then optional, and the classes are the model's.
    """
    layout = layout or Layout()
    if not isinstance(data, str | os.PathLike):
        if not hasattr(data, "edge_index"):
            raise InputError(f"Expected a name, a path, or a PyG Data with edge_index, not {type(data).__name__}.")
        from graphnas.data.arrays import from_pyg

        return from_pyg(data, layout, encoding)
    path, name = Path(data).expanduser(), str(data).lower()
    if name in NAMES or name.startswith("synthetic:"):
        has_own_files = path.is_dir() and (layout.nodes or any(path.glob("[Nn]odes.*")))
        if not has_own_files:
            if encoding is not None or layout != Layout():
                raise InputError(f"{data} is a built-in data set, but the flags or the model are for your own files.")
            return _load_named(name)
        if isinstance(data, str):
            raise InputError(f"{data} is both a built-in data set and a folder here. Write ./{data} for the folder.")
    return _load_path(path, layout, encoding)


def _load_named(name: str) -> Dataset:
    if name in PLANETOID:
        return load_planetoid(name)
    if name in GNN_BENCHMARK:
        return load_gnn_benchmark(name)
    if name in OGB:
        from graphnas.data.ogb import load_ogb

        return load_ogb(name)
    from graphnas.data.synthetic import generate

    return generate(name)


def _load_path(path: Path, layout: Layout, encoding: Encoding | None) -> Dataset:
    if path.is_dir():
        from graphnas.data.folder import load_folder

        return load_folder(path, layout, encoding)
    if not path.exists():
        raise InputError(f"{path} is not a folder, a file, or the name of a data set ({', '.join(NAMES)}).")
    if path.suffix.lower() != ".npz":
        raise InputError(f"{path} is not an .npz file. For tables, give the folder that holds the nodes and edges.")
    from graphnas.data.arrays import load_npz

    return load_npz(path, layout, encoding)
