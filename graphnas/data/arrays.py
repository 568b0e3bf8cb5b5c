"""A user's graph as arrays: an .npz file, or a PyG `Data`."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from graphnas.data import structure
from graphnas.data.build import Edges, are_weights, stored_csr, stored_features
from graphnas.data.encoding import AsGiven, Block, Encoder, Encoding, Words
from graphnas.data.fitting import fit_encoders
from graphnas.data.given_split import masks_from_arrays, split_from_masks
from graphnas.data.graph import Dataset, Graph, numbered
from graphnas.data.labels import class_numbers, find_classes
from graphnas.data.layout import Layout
from graphnas.data.limits import check_size
from graphnas.errors import InputError

FEATURES = ("node_features", "x", "features", "attr_matrix")
LABELS = ("node_labels", "y", "labels")
WEIGHTS = ("edge_weight", "edge_weights", "weights", "edge_attr")
Arrays = Mapping[str, Any]


def read_npz(path: Path) -> dict[str, np.ndarray]:
    """Every array but those of pickled objects, which are never opened."""
    arrays = {}
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, bytes=sum(member.file_size for member in archive.infolist()))
            for member in archive.namelist():
                with archive.open(member) as stream:
                    if b"'|O'" not in stream.peek(64)[:64]:  # type: ignore[attr-defined]
                        arrays[member.removesuffix(".npy")] = np.lib.format.read_array(stream, allow_pickle=False)
                    elif member.removesuffix(".npy") in (*FEATURES, *LABELS, *WEIGHTS):
                        raise ValueError(f"{member} holds pickled objects, not numbers or text")
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, MemoryError) as error:
        raise InputError(f"Cannot read {path} as an .npz file: {error}") from error
    return arrays


def load_npz(path: Path, layout: Layout, encoding: Encoding | None) -> Dataset:
    arrays: dict[str, Any] = read_npz(path)
    try:
        if "attr_data" in arrays:
            arrays["x"] = stored_csr(arrays, "attr")
        if "adj_data" in arrays:
            links = stored_csr(arrays, "adj").tocoo()
            arrays |= {"edge_index": np.stack(links.coords), "num_nodes": links.shape[0]}
            arrays |= {"weights": links.data} if (links.data != 1).any() else {}
    except (KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path} has an incomplete or damaged sparse matrix: {error}") from error
    return _dataset(str(path), arrays, layout, encoding, as_given=False)


def from_pyg(data: Any, layout: Layout, encoding: Encoding | None) -> Dataset:
    """`x` and the class numbers in `y` are kept as they are, so that the model fits the caller's tensors."""
    given = {name: data[name] for name in data.keys()}  # noqa: SIM118
    arrays = {name: value for name, value in given.items() if isinstance(value, np.ndarray)}
    arrays |= {name: from_tensor(value) for name, value in given.items() if hasattr(value, "detach")}
    return _dataset("Data", arrays | {"num_nodes": data.num_nodes}, layout, encoding, as_given=True)


def from_tensor(tensor: Any) -> Block:
    tensor = tensor.detach().cpu()
    tensor = tensor.float() if tensor.is_floating_point() else tensor
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    return sp.csr_array((entries.values().numpy(), tuple(entries.indices().numpy())), shape=tuple(tensor.shape))


def _dataset(subject: str, arrays: Arrays, layout: Layout, trained: Encoding | None, as_given: bool) -> Dataset:
    if layout != Layout(ignore=layout.ignore, split_index=layout.split_index):
        raise InputError(f"{subject} holds arrays, so of the flags for tables only --ignore and --split-index apply.")
    arrays = {name: array for name, array in arrays.items() if name not in layout.ignore}
    raw, given_labels = _first(arrays, FEATURES), _first(arrays, LABELS)
    sized = next((array for array in (raw, given_labels) if np.ndim(array)), None)
    nodes = int(arrays.get("num_nodes") or 0) if sized is None else sized.shape[0]
    check_size(subject, nodes=nodes)
    if not nodes:
        raise InputError(f"{subject} has no nodes. Expected one of these arrays: {', '.join(FEATURES + LABELS)}.")
    words = _labels(subject, np.full(nodes, "") if given_labels is None else given_labels, nodes)
    unit = trained.weight_unit if trained else 1 if as_given else None
    adjacency, unit, notes = read_edges(subject, arrays, nodes).understood(nodes, unit)
    roles = _weight_role(subject, arrays, adjacency, trained)
    if raw is None or (trained and structure.is_used(trained)):
        name, raw = structure.NAME, structure.structural_features(adjacency, numbered(nodes))
    else:
        name, raw = "x", _features(subject, raw)
    encoding = trained or Encoding(
        class_names=_classes(subject, words, as_given),
        encoders=_fit(subject, name, raw, as_given),
        roles=roles,
        weight_unit=unit,
    )
    if [encoder.name for encoder in encoding.encoders] != [name]:
        raise InputError(f"{subject} lacks the features that the model was trained with.")
    labels = class_numbers(words, encoding.class_names)
    masks, choice = masks_from_arrays({} if trained else arrays, nodes, layout.split_index, subject)
    split, split_notes = split_from_masks(masks, labels, subject, range(nodes))
    graph = Graph(stored_features(encoding.encode(lambda _: raw)), adjacency)
    said = (*notes, *structure.notes(encoding), *choice, *split_notes)
    return Dataset(Path(subject).stem, graph, labels, encoding.class_names, split, notes=said, encoding=encoding)


def _weight_role(subject: str, arrays: Arrays, adjacency: sp.csr_array, trained: Encoding | None) -> dict[str, str]:
    """The array of weights, if they make a difference. A model must be given them exactly if it was trained on them."""
    name = _first_name(arrays, WEIGHTS)
    roles = {"weight": name} if name and (adjacency.data != 1).any() else {}
    if trained and roles and "weight" not in trained.roles:
        raise InputError(
            f"{subject}: the model was trained without edge weights, so it cannot use {name}. Leave it out."
        )
    if trained and not name and "weight" in trained.roles:
        raise InputError(f"{subject} has no edge_weight, but the model was trained with edge weights.")
    return roles


def _classes(subject: str, labels: Words, keep_numbers: bool) -> tuple[str, ...]:
    def blame(bad: np.ndarray, problem: str) -> InputError:
        return InputError(f"{subject}, node {bad.argmax()}: {labels.values[labels.codes[bad.argmax()]]!r} {problem}")

    class_names = find_classes(labels, subject, blame)
    if not (keep_numbers and class_names[-1].isdecimal()):
        return class_names
    check_size(subject, classes=int(class_names[-1]) + 1)
    return numbered(int(class_names[-1]) + 1)


def _fit(subject: str, name: str, raw: Block, as_given: bool) -> tuple[Encoder, ...]:
    if as_given and name != structure.NAME:
        return (AsGiven(name=name, width=raw.shape[1]),)
    if not (encoders := fit_encoders({name: raw})):
        raise InputError(f"{subject}: every feature value is missing.")
    return encoders


def _first_name(arrays: Arrays, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if name in arrays), None)


def _first(arrays: Arrays, names: tuple[str, ...]) -> Any:
    return arrays[name] if (name := _first_name(arrays, names)) else None


def _features(subject: str, raw: Block) -> Block:
    raw = raw[:, None] if raw.ndim == 1 else raw
    if raw.ndim != 2 or raw.dtype.kind not in "biuf" or not raw.shape[1]:
        raise InputError(f"{subject}: the features must be numbers of shape (nodes, features), not {raw.shape}.")
    check_size(subject, features=raw.shape[1], values=raw.size)
    values = raw if isinstance(raw, np.ndarray) else raw.data
    if (bad := np.isinf(values)).any():
        node = bad.any(axis=1).argmax() if values is raw else sp.coo_array(raw).row[bad.argmax()]
        raise InputError(f"{subject}, node {node}: a feature is {values[bad][0]}, which is not a finite number.")
    return raw


def _labels(subject: str, labels: np.ndarray, nodes: int) -> Words:
    """As text, blank for NaN and negative numbers. One-hot rows are read as their class."""
    if labels.shape[:1] != (nodes,) or labels.ndim > 2:
        raise InputError(f"{subject} has {nodes:,} nodes, but its labels have shape {labels.shape}.")
    if labels.size > nodes:
        if (several := ~np.isin(labels, (0, 1)).all(axis=1) | (np.count_nonzero(labels, axis=1) > 1)).any():
            raise InputError(f"{subject}, node {several.argmax()} has several labels. Each node can have only one.")
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), -1)
    values, codes = np.unique(labels.ravel(), return_inverse=True)
    if values.dtype.kind in "biuf":
        names = ["" if not value >= 0 else f"{value:.15g}" for value in values.tolist()]
        values, merged = np.unique(names, return_inverse=True)
        codes = merged[codes]
    return Words(codes, values.astype(str).tolist())


def read_edges(subject: str, arrays: Arrays, nodes: int) -> Edges:
    ends = _first(arrays, ("edge_index", "edges"))
    if ends is None:
        raise InputError(f"{subject} has no edges: none of edges, edge_index, or adj_data and its companions.")
    if "edge_index" not in arrays and ends.shape[1:] == (2,):
        ends = ends.T
    if ends.size and (ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu"):
        raise InputError(f"{subject}: edges must be integers of shape (E, 2), or edge_index of shape (2, E).")
    ends = ends.reshape(2, -1)
    check_size(subject, edges=ends.shape[1])
    if (unknown := ((ends < 0) | (ends >= nodes)).any(axis=0)).any():
        edge = unknown.argmax()
        raise InputError(f"{subject}, edge {edge}: {ends[:, edge].tolist()} is not among nodes 0 to {nodes - 1}.")
    if (name := _first_name(arrays, WEIGHTS)) is None:
        return Edges(ends[0], ends[1])
    weights = arrays[name].ravel()
    if len(weights) != ends.shape[1] or weights.dtype.kind not in "biuf" or not are_weights(weights).all():
        raise InputError(f"{subject}: {name} must be one weight from 0 to 1e30 for each edge, or be left out.")
    return Edges(ends[0], ends[1], weights)
