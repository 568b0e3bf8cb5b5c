"""A few graph primitives with gradients.

float32 tensors on the CPU go to the Numba kernels in `cpu`; all others go to `plain` torch.
"""

from graphnas.ops.adam import Optimizer, adam
from graphnas.ops.graph import edge_additive, edge_dot, edge_gene, edge_softmax, head_dots, weighted_max, weighted_sum
from graphnas.ops.pattern import Pattern
from graphnas.ops.placement import Placement
from graphnas.ops.plain import ACTIVATIONS
from graphnas.ops.rows import Rows, activate, dropout, first_rows, linear
from graphnas.ops.sparse import Sparse

__all__ = [
    "ACTIVATIONS",
    "Optimizer",
    "Pattern",
    "Placement",
    "Rows",
    "Sparse",
    "activate",
    "adam",
    "dropout",
    "edge_additive",
    "edge_dot",
    "edge_gene",
    "edge_softmax",
    "first_rows",
    "head_dots",
    "linear",
    "weighted_max",
    "weighted_sum",
]
