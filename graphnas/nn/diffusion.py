"""Propagation over many hops, decoupled from the weight matrices."""

from collections.abc import Iterator, Sequence
from typing import Literal

import torch
from torch import Tensor, nn

from graphnas import ops
from graphnas.sampling.block import GCN, Block

Mixture = Literal["last", "mean", "ppr", "learned"]


class Diffusion(nn.Module):
    """Σ_k c_k Âᵏ x for k from 0 to `hops`, where Â holds GCN's coefficients.

    c keeps the `last` hop (SGC), is their `mean` (GRAND), is personalised PageRank's (`ppr`, APPNP), or is `learned`
    from that start (GPR-GNN). Columns do not mix, so several dropout draws can pass side by side.
    """

    def __init__(self, mixture: Mixture, hops: int, teleport: float, width: int) -> None:
        super().__init__()
        ppr = [teleport * (1 - teleport) ** k for k in range(hops)] + [(1 - teleport) ** hops]
        self.shares = {"last": [0.0] * hops + [1.0], "mean": [1 / (hops + 1)] * (hops + 1)}.get(mixture, ppr)
        self.learned = nn.Parameter(torch.tensor(ppr)) if mixture == "learned" else None
        self.propagated = hops * width

    def forward(self, x: Tensor, blocks: Iterator[Block]) -> Tensor:
        """Takes one block for each hop. By Horner's rule, each hop computes only the rows that the next one reads."""
        shares: Sequence[float | Tensor] = self.shares if self.learned is None else self.learned.unbind()
        *nearer, farthest = shares
        out = x * farthest
        for share in reversed(nearer):
            out = next(blocks).propagate(out, GCN)
            x = ops.first_rows(x, len(out))
            if isinstance(share, Tensor):
                out = out.addcmul(x, share)
            elif share:
                out = out.add(x, alpha=share)
        return out
