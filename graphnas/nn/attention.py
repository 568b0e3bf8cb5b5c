"""The learned edge scores of GraphNAS, for each head of an edge u → v.

Each takes the projected sources z, shaped (rows, heads, width), and learned vectors shaped (K, heads, width): the
source's `left`, the target's `right`, and `score`. Each returns (edges, heads), ahead of the softmax.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor

from graphnas import ops
from graphnas.sampling.block import Block


def additive(dots: Tensor, block: Block, source: int = 0, target: int = 1) -> Tensor:
    """leaky_relu(left · z_u + right · z_v), given each node's two dot products."""
    return F.leaky_relu(block.at_edges(dots, source, target), 0.2)


def _gat(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    return additive(ops.head_dots(z, vectors), block)


def _sym_gat(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """gat(u, v) + gat(v, u)."""
    dots = ops.head_dots(z, vectors)
    return additive(dots, block) + additive(dots, block, source=1, target=0)


def _cos(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """(left ⊙ z_u) · (right ⊙ z_v)."""
    left, right = vectors
    return ops.edge_dot(block.pattern, z, ops.first_rows(z, block.num_targets) * (left * right))


def _linear(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """tanh(left · z_u)."""
    return block.at_edges(ops.head_dots(z, vectors).tanh(), source=0)


def _gene_linear(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """score · tanh(left ⊙ z_u + right ⊙ z_v)."""
    return ops.edge_gene(block.pattern, z, vectors)


class Attention(NamedTuple):
    scores: Callable[[Tensor, Tensor, Block], Tensor]
    num_vectors: int


ATTENTIONS = {
    "gat": Attention(_gat, 2),
    "sym-gat": Attention(_sym_gat, 2),
    "cos": Attention(_cos, 2),
    "linear": Attention(_linear, 1),
    "gene-linear": Attention(_gene_linear, 3),
}
