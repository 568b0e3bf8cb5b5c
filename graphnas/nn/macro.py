"""A layer of GraphNAS's macro space (Gao et al. 2020, Tables 1 and 2)."""

from functools import partial
from typing import NamedTuple

from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.attention import ATTENTIONS
from graphnas.nn.weights import Affine, glorot, zeros
from graphnas.sampling.block import GCN, SUM, Block

_FIXED = {"const": SUM, "gcn": GCN}
COEFFICIENTS = (*_FIXED, *ATTENTIONS)
AGGREGATORS = ("sum", "mean", "max", "mlp")


class LayerShape(NamedTuple):
    coefficient: str
    aggregator: str
    readout: str
    heads: int
    width: int
    activation: str

    @property
    def outputs(self) -> int:
        return self.width * self.heads if self.readout == "concat" else self.width


class MacroLayer(nn.Module):
    """activation(readout over heads of aggregate_u(e_uv · x_u W) + bias), where u runs over v and its neighbours.

    Learned coefficients e_uv pass through a softmax over u and then dropout. `mlp` sums, then applies
    Linear-ReLU-Linear to each head. Maps (sources, inputs) to (targets, shape.outputs).
    """

    def __init__(self, inputs: int, shape: LayerShape, edge_dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.edge_dropout = shape, edge_dropout
        heads, width = shape.heads, shape.width
        self.weight, self.bias = glorot(inputs, heads * width), zeros(shape.outputs)
        self.attention, self.norm, self.mlp = ATTENTIONS.get(shape.coefficient), None, None
        if self.attention:
            self.vectors = glorot(self.attention.num_vectors, heads, width)
        elif shape.aggregator != "max":
            norm = _FIXED[shape.coefficient]
            self.norm = norm.averaged() if shape.aggregator == "mean" else norm
        if shape.aggregator == "mlp":
            self.mlp = nn.ModuleList(Affine(width, width, name, uses=heads) for name in ("relu", "identity"))
        self.edge_heads = 0 if self.norm else heads

    def forward(self, x: ops.Rows, block: Block) -> Tensor:
        heads, width = self.shape.heads, self.shape.width
        # Averaging the heads commutes with everything linear, so it is done as early as it can be.
        averages = self.shape.readout == "avg" and heads > 1
        averages_early = averages and self.shape.aggregator in ("sum", "mean")
        if self.norm:
            weight = self.weight.view(-1, heads, width).mean(1) if averages_early else self.weight
            out = block.propagate(x, self.norm, weight)
        else:
            z = ops.linear(x, self.weight).view(-1, heads, width)
            out = block.by_parts(partial(self._aggregate, averages=averages_early), z)
        if self.mlp:
            out = self.mlp[0](out.view(-1, width))
        if averages and not averages_early:
            out = out.view(-1, heads, width).mean(1)
        if self.mlp:
            out = self.mlp[1](out.view(-1, width))
        return ops.activate(out.view(-1, self.shape.outputs), self.shape.activation, self.bias)

    def _aggregate(self, z: Tensor, block: Block, averages: bool) -> Tensor:
        if self.attention:
            weights = block.softmax(self.attention.scores(z, self.vectors, block))
            weights = ops.dropout(weights, self.edge_dropout, self.training)
        else:
            weights = block.column(_FIXED[self.shape.coefficient])
        if self.shape.aggregator == "max":
            return ops.weighted_max(block.pattern, weights, z)
        if self.shape.aggregator == "mean":
            weights = weights * block.target_shares
        out = ops.weighted_sum(block.pattern, weights, z, add_heads=averages)
        return out / self.shape.heads if averages else out
