"""Blocks that estimate Σ_N P_uv h_v from a few drawn edges (VR-GCN: Chen, Zhu and Song 2018).

N is u's neighbourhood, Q the D edges drawn from it, and R = |N| / D. Only `propagate` is an estimate: a softmax or a
maximum sees the drawn edges, with their ordinary coefficients, as if they were all there are.
"""

import numpy as np
import torch
from torch import Tensor

from graphnas import ops
from graphnas.sampling.block import Norm
from graphnas.sampling.neighbourhoods import Edges, LocalBlock, Neighbourhoods


class ScaledBlock(LocalBlock):
    """Σ_Q scale_uv · P_uv h_v. The scale is R under neighbour sampling."""

    def __init__(self, around: Neighbourhoods, edges: Edges, scales: np.ndarray) -> None:
        super().__init__(around, edges)
        self._scales = scales

    def scaled(self, norm: Norm, power: float = 1) -> ops.Sparse:
        return ops.Sparse(self.pattern, self.matrix(norm).values * self._scales**power, self.placement)

    def propagate(self, x: ops.Rows, norm: Norm, weight: Tensor | None = None) -> Tensor:
        return self.multiply(self.scaled(norm), x, weight)


class ControlledBlock(ScaledBlock):
    """CV: R Σ_Q P_uv (h_v − h̄_v) + Σ_N P_uv h̄_v, after which the sources' history h̄ becomes their h.

    `histories` outlives the block. It gains one table, with a row for each node of the graph, for each call that a
    training step makes. A history is of the layer's input, or of its product with the weight if the input is sparse.
    """

    def __init__(self, around: Neighbourhoods, edges: Edges, scales: np.ndarray, histories: list[Tensor]) -> None:
        super().__init__(around, edges, scales)
        self._histories, self._calls = histories, 0

    def propagate(self, x: ops.Rows, norm: Norm, weight: Tensor | None = None) -> Tensor:
        if not isinstance(x, Tensor):
            assert weight is not None
            x, weight = ops.linear(x, weight), None
        out = self._estimate(x, norm)
        self._calls += 1
        return out if weight is None else ops.linear(out, weight)

    def _estimate(self, x: Tensor, norm: Norm) -> Tensor:
        if self._calls == len(self._histories):
            self._histories.append(self.placement.zeros(self.around.graph.num_nodes, x.shape[1]))
        history, rows = self._histories[self._calls], torch.from_numpy(self.nodes).to(x.device)
        remembered = self.around.rows(self.nodes[: self.num_targets], norm) @ history
        news = x - history.index_select(0, rows)
        history.index_copy_(0, rows, x.detach())
        return self.scaled(norm) @ news + remembered


class DropoutControlledBlock(ControlledBlock):
    """CVD: √R Σ_Q P_uv (h_v − μ_v) + the CV estimate for μ, where μ comes from a pass without dropout.

    That pass runs first, and `end_mean_pass` follows it. Gradients flow through both passes.
    """

    def __init__(self, around: Neighbourhoods, edges: Edges, scales: np.ndarray, histories: list[Tensor]) -> None:
        super().__init__(around, edges, scales, histories)
        self._means: list[tuple[Tensor, Tensor]] = []
        self._has_means = False

    def end_mean_pass(self) -> None:
        self._has_means = True

    def _estimate(self, x: Tensor, norm: Norm) -> Tensor:
        if not self._has_means:
            self._means.append((x, super()._estimate(x, norm)))
            return self._means[-1][1]
        # Several dropout draws share the means, whether they come one after another or side by side.
        mean, estimate = self._means[self._calls % len(self._means)]
        if (draws := x.shape[1] // mean.shape[1]) > 1:
            mean, estimate = mean.repeat(1, draws), estimate.repeat(1, draws)
        return self.scaled(norm, 0.5) @ (x - mean) + estimate
