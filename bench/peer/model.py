"""The peer's model of a recipe, and its training."""

import time
import warnings
from collections.abc import Iterator
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from baselines.baseline import Baseline
from bench.peer.cells import Cells
from bench.peer.inputs import Inputs, pyg_tensors
from bench.peer.macro import Macro, Softmax
from bench.peer.two_layers import TwoLayers
from graphnas.data.graph import Task
from graphnas.spaces.cell import CellRecipe
from graphnas.spaces.macro import MacroRecipe
from graphnas.training.recipe import Recipe

Style = Literal["plain", "expert"]


class Peer(nn.Module):
    """`peer(x, edge_index)` gives every node's logits. Like a cached PyG layer, it keeps the inputs of its first call.

    `softmax` concerns the macro space alone.
    """

    def __init__(
        self, recipe: Recipe, features: int, classes: int, style: Style = "plain", softmax: Softmax = "target"
    ) -> None:
        super().__init__()
        self.expert = style == "expert"
        self.inputs: Inputs | None = None
        self.model: nn.Module
        if isinstance(recipe, MacroRecipe):
            self.model = Macro(recipe, features, classes, softmax)
        elif isinstance(recipe, CellRecipe):
            self.model = Cells(recipe, features, classes, self.expert)
        elif isinstance(recipe, Baseline):
            self.model = TwoLayers(recipe, features, classes, self.expert)
        else:
            raise ValueError(f"the peer has no twin of {recipe.description}")

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        if self.inputs is not None:
            return self.model(self.inputs)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
            self.inputs = Inputs(x, edge_index, self.expert)
            return self.model(self.inputs)


class PeerEpoch(NamedTuple):
    val_loss: float
    seconds: float


def train(recipe: Recipe, task: Task, style: Style, device: torch.device) -> Iterator[PeerEpoch]:
    """Epochs without end: one full-graph training step and one validation pass each."""
    x, edge_index = pyg_tensors(task.graph, device)
    train_nodes, train_labels, val_nodes, val_labels = (
        torch.tensor(array, device=device) for part in (task.train, task.val) for array in (part.nodes, part.labels)
    )
    peer = Peer(recipe, task.graph.num_features, task.num_classes, style).to(device)
    adam = torch.optim.Adam(peer.parameters(), recipe.lr, weight_decay=recipe.weight_decay, fused=peer.expert)
    while True:
        start = time.perf_counter()
        peer.train()
        adam.zero_grad()
        F.cross_entropy(peer(x, edge_index)[train_nodes], train_labels).backward()
        adam.step()
        peer.eval()
        with torch.no_grad():
            logits = peer(x, edge_index)
        loss = F.cross_entropy(logits[val_nodes], val_labels).item()
        yield PeerEpoch(loss, time.perf_counter() - start)
