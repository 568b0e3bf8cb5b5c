"""The learned edge scores of GraphNAS, for each head of an edge u → v.

Each takes the projected sources z, shaped (rows, heads, width), and learned vectors shaped (K, heads, width): the
source's `left`, the target's `right`, and `score`. Each returns (edges, heads), ahead of the softmax.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from torch import Tensor

from graphnas import ops
from graphnas.sampling.block import Block


def _gat(z: Tensor, vectors: Tensor, block: Block, both_ways: bool = False) -> Tensor:
    """leaky_relu(left · z_u + right · z_v); `sym-gat` adds the score of v → u."""
    return ops.edge_additive(block.pattern, ops.head_dots(z, vectors).view(-1, 2, z.shape[1]), both_ways)


def _cos(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """(left ⊙ z_u) · (right ⊙ z_v)."""
    left, right = vectors
    return ops.edge_dot(block.pattern, z, ops.first_rows(z, block.num_targets) * (left * right))


def _linear(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """tanh(left · z_u)."""
    return block.source_picker @ ops.head_dots(z, vectors).tanh()


def _gene_linear(z: Tensor, vectors: Tensor, block: Block) -> Tensor:
    """score · tanh(left ⊙ z_u + right ⊙ z_v)."""
    return ops.edge_gene(block.pattern, z, vectors)


class Attention(NamedTuple):
    scores: Callable[[Tensor, Tensor, Block], Tensor]
    num_vectors: int


ATTENTIONS = {
    "gat": Attention(_gat, 2),
    "sym-gat": Attention(partial(_gat, both_ways=True), 2),
    "cos": Attention(_cos, 2),
    "linear": Attention(_linear, 1),
    "gene-linear": Attention(_gene_linear, 3),
}
