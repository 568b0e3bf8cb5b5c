"""The first linear map of the extended network, with the scaling of its input."""

from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.weights import glorot
from graphnas.sampling.field import Field

Scaling = Literal["none", "unit", "standard", "gated"]
_SMOOTHING = 0.1
"""The share of the mean variance added to each column's, so that a rare word is not blown up."""
_FAR = 2
"""Deviations from 0. No column of word counts is this far, so these pay for no second product."""

_sparse_lengths: WeakKeyDictionary[ops.Sparse, Tensor] = WeakKeyDictionary()


class ScaledLinear(nn.Module):
    """scale(x) · weight. `unit` gives each row length 1, and `standard` each column mean 0 and variance about 1.

    `gated` is `standard` with a learned factor for each column. Weight decay on that factor selects columns.

    All are applied to the weight or to the product, so sparse features stay sparse. The columns' statistics are those
    of the graph first trained on, and are saved with the weights.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, inputs: int, outputs: int, scaling: Scaling) -> None:
        super().__init__()
        self.weight, self.scaling = glorot(inputs, outputs), scaling
        self.gates = nn.Parameter(torch.ones(inputs, 1)) if scaling == "gated" else 1.0
        if scaling in ("standard", "gated"):
            self.register_buffer("mean", torch.zeros(inputs))
            self.register_buffer("deviation", torch.zeros(inputs))

    def forward(self, field: Field, dropout: float, draws: int) -> Tensor:
        """Shaped (rows, draws, outputs), with dropout on the features drawn afresh for each draw."""
        x = field.features
        weight: Tensor = self.weight
        if self.scaling in ("standard", "gated"):
            if not self.deviation[0]:
                self._measure(field.graph.features)
            weight = weight * (self.gates / self.deviation[:, None])
        exposed = self._exposed(weight) if dropout and self.training else weight
        products = [ops.linear(ops.dropout(x, dropout, self.training), exposed) for _ in range(draws if dropout else 1)]
        out = torch.stack(products, 1) if len(products) > 1 else products[0][:, None]
        if exposed is not weight:
            out = out + ops.linear(x, weight - exposed)[:, None]
        if self.scaling in ("standard", "gated"):
            out = out - self.mean @ weight
        elif self.scaling == "unit":
            out = out / _row_lengths(x)[:, None, None]
        return out.expand(-1, draws, -1)

    def _exposed(self, weight: Tensor) -> Tensor:
        """The share of the weight that reads dropped features.

        Dropout comes before centring, so in a column far from 0, such as a year, its noise would drown the signal.
        This share gives such a column the noise that it would have had if centred first.
        """
        if self.scaling not in ("standard", "gated") or not (is_far := self.mean.abs() > _FAR * self.deviation).any():
            return weight
        return weight * torch.where(is_far, self.deviation / self.deviation.hypot(self.mean), 1)[:, None]

    def _measure(self, features: np.ndarray | sp.csr_array) -> None:
        mean, mean_square = (x.mean(0, dtype=np.float64) for x in (features, features**2))
        variance = np.maximum(mean_square - mean**2, 0)
        self.mean.copy_(torch.from_numpy(mean))
        # A column in small units must not be drowned by another's large ones.
        peak = abs(features).max(0)
        peak = (peak if isinstance(peak, np.ndarray) else peak.toarray()).ravel().astype(np.float64)
        peak[peak == 0] = np.inf
        smoothing = np.minimum(_SMOOTHING * variance.mean() or 1, peak**2)
        self.deviation.copy_(torch.from_numpy(np.sqrt(variance + smoothing)))


def _row_lengths(x: ops.Rows) -> Tensor:
    """Euclidean lengths, with 1 for an empty row."""
    if isinstance(x, Tensor):
        lengths = torch.linalg.vector_norm(x, dim=1)
        return lengths.masked_fill(lengths == 0, 1)
    if x not in _sparse_lengths:
        squares = ops.Sparse(x.pattern, x.values**2, x.placement) @ (x.placement.zeros(x.shape[1], 1) + 1)
        _sparse_lengths[x] = _row_lengths(squares.sqrt())
    return _sparse_lengths[x]
