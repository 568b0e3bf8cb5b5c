"""A user's graph as a folder with a file of nodes and a file of edges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

from graphnas.data import structure
from graphnas.data.arrays import read_npz
from graphnas.data.build import stored_features
from graphnas.data.cells import read_numbers
from graphnas.data.edge_table import EdgeTable
from graphnas.data.encoding import Column, Encoder, Encoding, Words, category
from graphnas.data.fitting import fit_encoders
from graphnas.data.given_split import mask_set, masks_from_arrays, masks_from_column, split_from_masks
from graphnas.data.graph import UNLABELLED, Dataset, Graph, Split, numbered
from graphnas.data.labels import class_numbers, find_classes
from graphnas.data.layout import Layout
from graphnas.data.node_table import check_no_totals, column_for, feature_columns, node_roles, sorted_by_id
from graphnas.data.roles import EDGE_ROLES, NODE_ROLES, ignored
from graphnas.data.table import Table, read_table
from graphnas.data.text import listed
from graphnas.errors import InputError

SUFFIXES = [f"{text}{packed}" for text in (".csv", ".tsv", ".txt") for packed in ("", ".gz")] + [".parquet", ".pq"]
LIKE_NO_LABEL = ("-1", "unknown", "unlabelled", "unlabeled")


@dataclass(frozen=True, eq=False)
class Tables:
    """Both files, with the nodes in their final order and the role of each column settled."""

    folder: Path
    layout: Layout
    nodes: Table
    edges: Table
    roles: dict[str, str]
    ids: list[str]
    labels: Words
    adjacency: sp.csr_array
    weight_unit: float
    notes: list[str]


def load_folder(folder: Path, layout: Layout, encoding: Encoding | None) -> Dataset:
    tables = _read(folder, layout, encoding)
    if encoding is None:
        return _fitted(tables)
    if structure.is_used(encoding):
        return _dataset(tables, encoding, lambda _: structure.structural_features(tables.adjacency, tables.ids))
    return _dataset(tables, encoding, partial(column_for, tables.nodes))


def _read(folder: Path, layout: Layout, encoding: Encoding | None) -> Tables:
    node_file, edge_file = _find(folder, "nodes", layout.nodes), _find(folder, "edges", layout.edges)
    nodes = read_table(node_file, layout, not layout.no_header)
    roles = node_roles(nodes, layout, encoding)
    nodes, ids = sorted_by_id(nodes, roles["id"])
    labels = nodes.words(roles["label"]) if "label" in roles else Words(np.zeros(len(ids), int), [""])
    edges = EdgeTable(read_table(edge_file, layout, not (layout.no_header or layout.no_edge_header)), nodes, ids)
    roles |= edges.roles(layout, encoding.roles if encoding else None)
    adjacency, unit, notes = edges.edges(roles).understood(len(ids), encoding.weight_unit if encoding else None)
    return Tables(folder, layout, nodes, edges.table, roles, ids.to_pylist(), labels, adjacency, unit, notes)


def _fitted(tables: Tables) -> Dataset:
    nodes, roles = tables.nodes, tables.roles
    for name in tables.layout.ignore:
        if not (nodes.find(name) or tables.edges.find(name)):
            raise InputError(f"Neither {nodes.path} nor {tables.edges.path} has a column {name!r} for --ignore.")
    are_categories = roles["label"] in map(nodes.find, tables.layout.categorical)
    class_names = find_classes(
        tables.labels, nodes.path, lambda bad, why: nodes.error(bad, roles["label"], why), are_categories
    )
    labels = class_numbers(tables.labels, class_names)
    check_no_totals(nodes, roles["id"], (labels == UNLABELLED) & (np.diff(tables.adjacency.indptr) == 0))
    split, split_notes = _given_split(tables, labels)
    columns, categorical = feature_columns(nodes, roles, tables.layout)
    if not (encoders := fit_encoders(columns, categorical)):
        columns = {structure.NAME: structure.structural_features(tables.adjacency, tables.ids)}
        encoders = fit_encoders(columns)
    encoding = Encoding(encoders=encoders, class_names=class_names, roles=roles, weight_unit=tables.weight_unit)
    dataset = _dataset(tables, encoding, lambda encoder: columns.pop(encoder.name))
    like_blanks = [name for name in class_names if not category(name) or name.lower() in LIKE_NO_LABEL]
    notes = [f"The label {name!r} is a class. Only a blank label means unlabelled." for name in like_blanks]
    return replace(dataset, own_split=split, notes=(*dataset.notes, *split_notes, *notes))


def _dataset(tables: Tables, encoding: Encoding, read: Callable[[Encoder], Column]) -> Dataset:
    return Dataset(
        tables.folder.resolve().name,
        Graph(stored_features(encoding.encode(read)), tables.adjacency),
        class_numbers(tables.labels, encoding.class_names),
        encoding.class_names,
        notes=(*tables.notes, *_unused_columns(tables, encoding), *structure.notes(encoding)),
        node_ids=tables.ids,
        encoding=encoding,
    )


def _unused_columns(tables: Tables, encoding: Encoding) -> Iterator[str]:
    features = {tables.nodes.find(encoder.name) for encoder in encoding.encoders}
    for table, roles, used in ((tables.nodes, NODE_ROLES, features), (tables.edges, EDGE_ROLES, set())):
        used |= {tables.roles.get(role) for role in roles}
        if unused := [name for name in table.columns if name not in used and not mask_set(name)]:
            yield f"Columns of {table.path.name} that are not used: {listed(unused)}."


def _given_split(tables: Tables, labels: np.ndarray) -> tuple[Split | None, list[str]]:
    nodes, layout = tables.nodes, tables.layout
    source, notes = nodes.path, list[str]()
    if layout.split_file:
        source = _find(tables.folder, "split-file", layout.split_file)
        if tuple(tables.ids) != numbered(len(nodes)):
            raise InputError(f"The masks in {source} go by position, so the ids must be 0 to {len(nodes) - 1}.")
        masks, notes = masks_from_arrays(read_npz(source), len(nodes), layout.split_index, source)
        if not masks:
            raise InputError(f"{source} has no train_mask, val_mask or test_mask.")
    elif "split" in tables.roles:
        masks = masks_from_column(nodes, tables.roles["split"])
    else:
        names = filter(mask_set, nodes.columns.keys() - ignored(nodes, layout))
        masks, _ = masks_from_arrays({name: read_numbers(nodes, name) for name in names}, len(nodes), 0, source)
    split, split_notes = split_from_masks(masks, labels, source, tables.ids)
    return split, notes + split_notes


def _find(folder: Path, stem: str, given: str | None) -> Path:
    if given is not None:
        for path in (folder / given, Path(given).expanduser()):
            if path.is_file():
                return path
        raise InputError(f"--{stem} {given}: no such file, in {folder} or here.")
    present = sorted(path for path in folder.iterdir() if path.is_file())
    matches = [path for path in present if path.name.lower() in (stem + suffix for suffix in SUFFIXES)]
    if len(matches) > 1:
        raise InputError(f"{folder} has {listed(path.name for path in matches)}. Choose one with --{stem}.")
    if not matches:
        others = listed(path.name for path in present) or "no files"
        raise InputError(f"{folder} has no {stem}.csv, .tsv or .parquet (it has {others}). Name it with --{stem}.")
    return matches[0]
