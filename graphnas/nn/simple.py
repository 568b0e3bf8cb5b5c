"""A layer of the simple space, which GraphNAS-S searches."""

from torch import Tensor, nn

from graphnas import ops
from graphnas.nn.operations import GRAPH_OPERATIONS
from graphnas.nn.weights import Affine
from graphnas.sampling.block import Block


class SimpleLayer(nn.Module):
    """relu(operation(x)). The widths differ, so `identity` is an affine map of each node's own row."""

    def __init__(self, operation: str, inputs: int, outputs: int) -> None:
        super().__init__()
        self.outputs = outputs
        self.own = Affine(inputs, outputs, "relu") if operation == "identity" else None
        self.operation = GRAPH_OPERATIONS[operation](inputs, outputs) if operation in GRAPH_OPERATIONS else None

    def forward(self, x: ops.Rows, block: Block) -> Tensor:
        if self.operation:
            return ops.activate(self.operation(x, block), "relu")
        if self.own:
            return self.own(ops.first_rows(x, block.num_targets))
        return block.placement.zeros(block.num_targets, self.outputs)
