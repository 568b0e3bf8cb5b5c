"""The network of the extended space."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.diffusion import Diffusion, Mixture
from graphnas.nn.macro import LayerShape, MacroLayer
from graphnas.nn.network import Network
from graphnas.nn.operations import Convolution
from graphnas.nn.scaling import ScaledLinear, Scaling
from graphnas.nn.weights import Affine, glorot, zeros
from graphnas.sampling import field as fields
from graphnas.sampling.block import GCN, NEIGHBOUR_MEAN, Block, Norm

LayerName = Literal["none", "dense", "gcn", "sage", "sum", "gcnii", "gat", "cos", "max"]
_FIXED = {"gcn": GCN, "sage": NEIGHBOUR_MEAN, "sum": Norm(0, 0, loops=False)}
_MACRO = {"gat": ("gat", "sum"), "cos": ("cos", "sum"), "max": ("const", "max")}
# A step sees a thousand rows or more, so batch norm's statistics need little smoothing and should not lag the weights.
_NORMS: dict[str, Callable[[int], nn.Module]] = {
    "none": nn.Identity,
    "layer": nn.LayerNorm,
    "batch": partial(nn.BatchNorm1d, momentum=0.5),
}


class Design(BaseModel):
    """The extended network's settings, which docs/extended-space.md explains. The defaults make a plain MLP."""

    scaling: Scaling = "none"
    hidden: int = Field(64, ge=1, le=65_536)
    activation: Literal["relu", "elu", "tanh", "leaky_relu", "identity"] = "relu"
    norm: Literal["none", "layer", "batch"] = "none"
    layer: LayerName = "none"
    depth: int = Field(2, ge=1, le=256)
    heads: int = Field(1, ge=1, le=256)
    skip: Literal["none", "identity", "linear"] = "none"
    diffusion: Literal["none"] | Mixture = "none"
    diffuse: Literal["hidden", "logits", "both"] = "logits"
    hops: int = Field(10, ge=1, le=256)
    teleport: float = Field(0.1, gt=0, lt=1)
    input_dropout: float = Field(0.0, ge=0, lt=1)
    node_dropout: float = Field(0.0, ge=0, lt=1)
    consistency: float = Field(0.0, ge=0)
    draws: int = Field(2, ge=1, le=64)
    temperature: float = Field(0.5, gt=0)


class InitialResidual(nn.Module):
    """GCNII's layer (Chen et al. 2020): ((1 − α) Â x + α x₀) ((1 − β) I + β W), where β = log(1 + 0.5 / place)."""

    def __init__(self, width: int, teleport: float, place: int) -> None:
        super().__init__()
        self.weight, self.teleport, self.strength = glorot(width, width), teleport, math.log1p(0.5 / place)
        self.norm = GCN

    def forward(self, x: Tensor, block: Block, first: Tensor) -> Tensor:
        mixed = block.propagate(x, self.norm).lerp(ops.first_rows(first, block.num_targets), self.teleport)
        return torch.addmm(mixed, mixed, self.weight, beta=1 - self.strength, alpha=self.strength)


class Layer(nn.Module):
    """activation(norm(operation(d))) for d = dropout(x). A skip adds d V inside (`linear`) or x outside."""

    def __init__(self, design: Design, dropout: float, place: int) -> None:
        super().__init__()
        self.design, self.dropout, width = design, dropout, design.hidden
        self.operation: nn.Module
        if design.layer in _FIXED:
            self.operation = Convolution(width, width, _FIXED[design.layer])
        elif design.layer in _MACRO:
            shape = LayerShape(*_MACRO[design.layer], "concat", design.heads, width // design.heads, "identity")
            self.operation = MacroLayer(width, shape)
        elif design.layer == "gcnii":
            self.operation = InitialResidual(width, design.teleport, place)
        else:
            self.operation = Affine(width, width)
        self.own = glorot(width, width) if design.skip == "linear" else None
        self.norm = _NORMS[design.norm](width)

    def forward(self, x: Tensor, first: Tensor, block: Block | None) -> Tensor:
        dropped = ops.dropout(x, self.dropout, self.training)
        context = {"dense": (), "gcnii": (block, first)}.get(self.design.layer, (block,))
        out = self.operation(dropped, *context)
        if self.own is not None:
            out = torch.addmm(out, ops.first_rows(dropped, len(out)), self.own)
        out = ops.activate(self.norm(out), self.design.activation)
        return out + ops.first_rows(x, len(out)) if self.design.skip == "identity" else out


class ExtendedNetwork(Network):
    """Linear map, node dropout, diffusion, norm and activation; layers; then an affine head and diffusion again.

    Tensors are (rows, draws, width): a consistency loss's dropout draws share the hops and the dense products.
    """

    def __init__(self, design: Design, features: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.design, self.dropout, width = design, dropout, design.hidden
        self.stem, self.bias = ScaledLinear(features, width, design.scaling), zeros(width)
        self.norm, self.head = _NORMS[design.norm](width), Affine(width, classes)
        depth = 0 if design.layer == "none" else design.depth
        self.layers = nn.ModuleList(Layer(design, dropout, place + 1) for place in range(depth))
        self.diffusions = nn.ModuleDict()
        for stage, columns in (("hidden", width), ("logits", classes)):
            if design.diffusion != "none" and design.diffuse in (stage, "both"):
                self.diffusions[stage] = Diffusion(design.diffusion, design.hops, design.teleport, columns)
        self.hops = depth * (design.layer != "dense") + design.hops * len(self.diffusions)
        self.passes = design.draws if design.consistency else 1
        self.trains_on_all_nodes = bool(design.consistency) or design.norm == "batch"

    def forward(self, field: fields.Field) -> Tensor:
        return self._logits(field, draws=1).squeeze(1)

    def loss(self, field: fields.Field, supervised: Callable[[Tensor], Tensor]) -> Tensor:
        """GRAND's (Feng et al. 2020): on every node, each draw is pulled towards the draws' sharpened mean."""
        if not self.design.consistency:
            return super().loss(field, supervised)
        # With the few classes ahead of the many rows, the softmax runs along whole vectors of rows.
        logits = self._logits(field, self.passes).permute(1, 2, 0).contiguous()
        chances = logits.softmax(1)
        target = (chances.detach().mean(0).log() / self.design.temperature).softmax(0)
        disagreement = torch.nn.functional.mse_loss(chances, target.expand_as(chances)) * len(target)
        return torch.stack([supervised(draw.T) for draw in logits]).mean() + self.design.consistency * disagreement

    def decayed_parameters(self) -> Iterable[Tensor]:
        return (weight for weight in self.parameters() if weight.dim() > 1)

    def _logits(self, field: fields.Field, draws: int) -> Tensor:
        design, blocks = self.design, reversed(field.blocks)
        x = self.stem(field, design.input_dropout, draws)
        if self.training and design.node_dropout:
            x = x * ops.dropout(x.new_ones(len(x), draws), design.node_dropout, True)[..., None]
        x = _by_row(self._activate, self._diffuse("hidden", x, blocks))
        if self.layers:
            own_blocks = [None if design.layer == "dense" else next(blocks) for _ in self.layers]
            x = torch.stack([self._deepen(draw.contiguous(), own_blocks) for draw in x.unbind(1)], 1)
        x = _by_row(lambda rows: self.head(ops.dropout(rows, self.dropout, self.training)), x)
        return self._diffuse("logits", x, blocks)

    def _diffuse(self, stage: str, x: Tensor, blocks: Iterator[Block]) -> Tensor:
        return self.diffusions[stage](x.flatten(1), blocks).unflatten(1, x.shape[1:]) if stage in self.diffusions else x

    def _activate(self, x: Tensor) -> Tensor:
        if self.design.norm == "none":
            return ops.activate(x, self.design.activation, self.bias)
        return ops.activate(self.norm(x + self.bias), self.design.activation)

    def _deepen(self, first: Tensor, blocks: list[Block | None]) -> Tensor:
        x = first
        for layer, block in zip(self.layers, blocks, strict=True):
            x = layer(x, first, block)
        return x


def _by_row(function: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return function(x.flatten(0, 1)).unflatten(0, x.shape[:2])
