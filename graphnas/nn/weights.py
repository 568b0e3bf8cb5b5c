"""Initial weights, and the affine map. Weight matrices are shaped (inputs, outputs)."""

import torch
from torch import Tensor, nn

from graphnas import ops


def uniform(bound: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def glorot(*shape: int) -> nn.Parameter:
    """Glorot's uniform draw, with the last two sizes as the fans."""
    return uniform((6 / (shape[-2] + shape[-1])) ** 0.5, *shape)


def zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


class Affine(nn.Module):
    """activation(x · weight + bias), initialised like `torch.nn.Linear`. `uses` is how often it runs for each node."""

    def __init__(self, inputs: int, outputs: int, activation: str = "identity", uses: int = 1) -> None:
        super().__init__()
        self.weight, self.bias = uniform(inputs**-0.5, inputs, outputs), uniform(inputs**-0.5, outputs)
        self.activation, self.uses = activation, uses

    def forward(self, x: ops.Rows) -> Tensor:
        return ops.activate(ops.linear(x, self.weight), self.activation, self.bias)

    def then(self, x: ops.Rows, weight: Tensor) -> Tensor:
        """self(x) · weight, for a map without activation, by multiplying the two matrices first."""
        return ops.activate(ops.linear(x, self.weight @ weight), "identity", self.bias @ weight)
