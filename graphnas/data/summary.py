"""What was understood of a data set."""

from typing import Any

import numpy as np

from graphnas.data.graph import UNLABELLED, Dataset
from graphnas.data.splits import make_split, split_name


def summarise(dataset: Dataset, split: str | None, seed: int) -> dict[str, Any]:
    graph, sets = dataset.graph, make_split(dataset, split, seed)
    counts = np.bincount(dataset.labels[dataset.labels != UNLABELLED], minlength=len(dataset.class_names))
    neighbours = np.diff(graph.adjacency.indptr)
    return {
        "name": dataset.name,
        "generated": dataset.generated,
        "nodes": graph.num_nodes,
        "edges": graph.num_edges,
        "features": graph.num_features,
        "classes": len(dataset.class_names),
        "labelled": int(counts.sum()),
        "isolated": int((neighbours == 0).sum()),
        "max_degree": int(neighbours.max()),
        "weighted": graph.is_weighted,
        "homophily": _homophily(dataset),
        "split": split_name(dataset, split),
        "train": len(sets.train),
        "val": len(sets.val),
        "test": len(sets.test),
        "class_counts": dict(zip(dataset.class_names, counts.tolist(), strict=True)),
        "columns": _columns(dataset),
        "notes": list(dataset.notes),
    }


def _columns(dataset: Dataset) -> dict[str, list[str]]:
    """The names of the user's columns, by role or kind of feature."""
    if dataset.encoding is None:
        return {}
    columns = {role: [name] for role, name in dataset.encoding.roles.items()}
    for encoder in dataset.encoding.encoders:
        columns.setdefault(encoder.kind, []).append(encoder.name)
    return columns


def _homophily(dataset: Dataset) -> float | None:
    """The share of edges between labelled nodes that stay within a class."""
    adjacency, labels = dataset.graph.adjacency, dataset.labels.astype(np.int32)
    one_end, other_end = np.repeat(labels, np.diff(adjacency.indptr)), labels[adjacency.indices]
    known = (one_end != UNLABELLED) & (other_end != UNLABELLED)
    return float((one_end == other_end)[known].mean()) if known.any() else None
