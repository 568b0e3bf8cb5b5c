"""The peer's graph, in the forms that its layers take."""

from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

from graphnas.data.graph import Graph

_SPARSE_BELOW = 0.15


def pyg_tensors(graph: Graph, device: torch.device) -> tuple[Tensor, Tensor]:
    """Dense features, and the edge index."""
    x = graph.features if isinstance(graph.features, np.ndarray) else graph.features.toarray()
    return torch.tensor(x, device=device), torch.tensor(np.stack(graph.adjacency.nonzero()), device=device).long()


class Inputs:
    """Each form is made once, on first use."""

    def __init__(self, x: Tensor, edge_index: Tensor, expert: bool) -> None:
        self.x = x.to_sparse_csr() if expert and x.count_nonzero() < _SPARSE_BELOW * x.numel() else x
        self.edge_index, self.expert, self.size = edge_index, expert, len(x)

    @cached_property
    def looped(self) -> tuple[Tensor, Tensor]:
        """The edges with self-loops, and GCN's coefficients."""
        return gcn_norm(self.edge_index, num_nodes=self.size, dtype=self.x.dtype)

    @cached_property
    def fixed_matrices(self) -> dict[str, Tensor]:
        """The expert's matrices for the macro space's fixed coefficients."""
        edges, norm = self.looped
        return {"gcn": self._matrix(edges, norm), "const": self._matrix(edges)} if self.expert else {}

    @cached_property
    def adjacency(self) -> Tensor:
        return self._matrix(self.edge_index)

    @cached_property
    def normalised_adjacency(self) -> Tensor:
        return self._matrix(*gcn_norm(self.edge_index, num_nodes=self.size, add_self_loops=False))

    def _matrix(self, edges: Tensor, values: Tensor | None = None) -> Tensor:
        return to_torch_csr_tensor(edges, values, size=self.size).to(self.x.dtype)


def drop(x: Tensor, rate: float, training: bool) -> Tensor:
    if x.layout != torch.sparse_csr:
        return F.dropout(x, rate, training)
    values = F.dropout(x.values(), rate, training)
    return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape, check_invariants=False)
