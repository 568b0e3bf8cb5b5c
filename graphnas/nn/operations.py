"""The graph operations of GraphNAS's cell and simple spaces.

Each maps (sources, inputs) to (targets, outputs). Given a `stem`, it acts on stem(x) without computing that.
"""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.weights import Affine, glorot, uniform, zeros
from graphnas.sampling.block import GCN, NEIGHBOUR_GCN, NEIGHBOUR_MEAN, Block, Norm


class Convolution(nn.Module):
    """activation(M x W + x V + bias), where M holds the fixed coefficients `norm`.

    The own term x V is there when M has no self-loops. Weights are Glorot's and the bias zero, unless `like_linear`
    asks for `torch.nn.Linear`'s initialisation.
    """

    def __init__(
        self, inputs: int, outputs: int, norm: Norm, activation: str = "identity", like_linear: bool = False
    ) -> None:
        super().__init__()
        self.norm, self.activation = norm, activation
        draw = partial(uniform, inputs**-0.5) if like_linear else glorot
        self.weight, self.own = draw(inputs, outputs), None if norm.loops else draw(inputs, outputs)
        self.bias = draw(outputs) if like_linear else zeros(outputs)

    def forward(self, x: ops.Rows, block: Block, stem: Affine | None = None) -> Tensor:
        out = (
            block.propagate(stem.then(x, self.weight), self.norm)
            if stem
            else block.propagate(x, self.norm, self.weight)
        )
        if self.own is not None:
            out = out + (stem.then if stem else ops.linear)(ops.first_rows(x, block.num_targets), self.own)
        return ops.activate(out, self.activation, self.bias)


class AveragedAttention(nn.Module):
    """GAT (Veličković et al. 2018) with full-width heads that are averaged, and no attention dropout."""

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__()
        self.weight, self.vectors, self.bias = (
            glorot(inputs, heads * outputs),
            glorot(2, heads, outputs),
            zeros(outputs),
        )
        self.edge_heads = heads

    def forward(self, x: ops.Rows, block: Block, stem: Affine | None = None) -> Tensor:
        return ops.activate(block.by_parts(partial(self._attend, stem=stem), x), "identity", self.bias)

    def _attend(self, x: ops.Rows, block: Block, stem: Affine | None) -> Tensor:
        _, heads, outputs = self.vectors.shape
        weight, project = self.weight.view(-1, heads, outputs), stem.then if stem else ops.linear
        # The scores need only x (W a), so the heads can aggregate x itself and project the targets alone.
        dots = project(x, ops.head_dots(weight, self.vectors).view(-1, 2 * heads))
        shares = block.softmax(ops.edge_additive(block.pattern, dots.view(-1, 2, heads)))
        if isinstance(x, Tensor) and x.shape[1] <= outputs and not stem:
            mixed = ops.weighted_sum(block.pattern, shares, x.unsqueeze(1))
            return ops.linear(mixed.flatten(1), weight.transpose(0, 1).reshape(-1, outputs) / heads)
        z = project(x, self.weight).view(-1, heads, outputs)
        return ops.weighted_sum(block.pattern, shares / heads, z, add_heads=True).squeeze(1)


GRAPH_OPERATIONS: dict[str, Callable[[int, int], nn.Module]] = {
    **{f"gat_{heads}": partial(AveragedAttention, heads=heads) for heads in (1, 2, 4, 6, 8)},
    "gcn": partial(Convolution, norm=GCN),
    "cheb": partial(Convolution, norm=NEIGHBOUR_GCN),  # two terms; the second's minus sign is part of its weight
    "sage": partial(Convolution, norm=NEIGHBOUR_MEAN, like_linear=True),
    "arma": partial(Convolution, norm=NEIGHBOUR_GCN, activation="relu"),
    "sgc": partial(Convolution, norm=GCN, like_linear=True),
}
OPERATIONS = ("identity", "zeroize", *GRAPH_OPERATIONS)
