"""What the training loop needs of a model."""

from collections.abc import Callable, Iterable, Sequence

from torch import Tensor, nn

from graphnas import ops
from graphnas.sampling.field import Field


class Network(nn.Module):
    """`network(field)` gives the logits of the field's level 0."""

    hops: int
    """How far an output row reaches, and so how many blocks its field has."""
    trains_on_all_nodes = False
    """Whether a training step reads every node, as batch norm and a consistency loss do."""
    needs_whole_graph = False
    """Whether every pass does, in the graph's own node order."""
    passes = 1
    """Forward passes in one training step."""

    def loss(self, field: Field, supervised: Callable[[Tensor], Tensor]) -> Tensor:
        """The training loss, given the function that scores logits against the training labels."""
        return supervised(self(field))

    def decayed_parameters(self) -> Iterable[Tensor]:
        """The parameters under the L2 penalty."""
        return self.parameters()


class Stack(Network):
    """Layers called as `layer(x, block)`, each reaching one hop, with dropout ahead of each."""

    def __init__(self, layers: Sequence[nn.Module], dropout: float) -> None:
        super().__init__()
        self.layers, self.dropout, self.hops = nn.ModuleList(layers), dropout, len(layers)

    def forward(self, field: Field) -> Tensor:
        x = field.features
        for layer, block in zip(self.layers, reversed(field.blocks), strict=True):
            x = layer(ops.dropout(x, self.dropout, self.training), block)
        assert isinstance(x, Tensor)
        return x
