"""Between PyG's tensors and the engine's graphs."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from graphnas import ops
from graphnas.data.arrays import from_tensor, read_edges
from graphnas.data.build import stored_features
from graphnas.data.graph import Dataset, Graph
from graphnas.errors import InputError
from graphnas.sampling.field import Field, whole_field

if TYPE_CHECKING:
    from torch_geometric.data import Data


class LatestField:
    """Keeps the blocks of the last graph. Edges are compared by content, so an edit in place is noticed too."""

    def __init__(self, hops: int) -> None:
        self._hops = hops
        self._latest: tuple[object, dict[str, Any], Field] | None = None

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return LatestField, (self._hops,)

    def get(self, nodes: int, edge_index: Tensor, edge_weight: Tensor | None, at: ops.Placement) -> Field:
        """A field without features."""
        edges = {"edge_index": from_tensor(edge_index)}
        if edge_weight is not None:
            if edge_weight.requires_grad:
                raise InputError("edge weights get no gradient here; pass edge_weight.detach()")
            edges["edge_weight"] = from_tensor(edge_weight)
        # Tensors made in inference mode cannot serve a later training step.
        key, latest = (nodes, at, [*edges], torch.is_inference_mode_enabled()), self._latest
        if not (latest and latest[0] == key and all(np.array_equal(edges[name], latest[1][name]) for name in edges)):
            graph = Graph(np.zeros((nodes, 0), np.float32), read_edges("The graph", edges, nodes).adjacency(nodes))
            copies = {name: array.copy() for name, array in edges.items()}
            latest = self._latest = key, copies, whole_field(graph, self._hops, at)
        return latest[2]


def to_rows(x: Tensor, at: ops.Placement) -> ops.Rows:
    if x.layout == torch.strided or x.requires_grad:
        return x.to_dense().to(at.dtype)
    return ops.Sparse.from_scipy(sp.csr_array(from_tensor(x)), at)


def to_pyg(dataset: Dataset, encoding: str) -> Data:
    """`encoding` names the way in which the features were encoded, so that it is not done twice."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about PyG's own use of torch.jit
        from torch_geometric.data import Data

    graph, edges = dataset.graph, dataset.graph.adjacency.tocoo()
    return Data(
        x=torch.from_numpy(graph.features if isinstance(graph.features, np.ndarray) else graph.features.toarray()),
        edge_index=torch.from_numpy(np.stack(edges.coords)).long(),
        edge_weight=torch.from_numpy(edges.data) if graph.is_weighted else None,
        y=torch.from_numpy(dataset.labels),
        ids=dataset.ids,
        encoded_as=encoding,
    )


def from_encoded(data: Data, class_names: tuple[str, ...]) -> Dataset:
    """The inverse of `to_pyg`."""
    nodes = len(data.x)
    edges = {name: from_tensor(data[name]) for name in ("edge_index", "edge_weight") if name in data}
    graph = Graph(stored_features(from_tensor(data.x)), read_edges("Data", edges, nodes).adjacency(nodes))
    if len(data.ids) != nodes:
        raise InputError(f"Data has {nodes:,} rows of x but {len(data.ids):,} ids")
    return Dataset("Data", graph, from_tensor(data.y), class_names, node_ids=list(data.ids))
