"""A searched network as an ordinary torch module."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from graphnas import ops
from graphnas.data.encoding import AsGiven
from graphnas.data.graph import Dataset
from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset
from graphnas.errors import InputError
from graphnas.model import tensors
from graphnas.model.manifest import MANIFEST, Manifest, check_replaceable, read_model, write_model
from graphnas.spaces.descriptions import parse
from graphnas.training.batch import exact_batch

if TYPE_CHECKING:
    from pandas import DataFrame
    from torch_geometric.data import Data


class Model(nn.Module):
    """`model(x, edge_index)` gives logits shaped (nodes, classes), in the order of `class_names`."""

    def __init__(self, manifest: Manifest, weights: bytes) -> None:
        super().__init__()
        self.manifest, self.architecture, self.class_names = manifest, manifest.architecture, manifest.class_names
        with torch.device("meta"), torch.random.fork_rng([]):
            self.network = parse(self.architecture).build(manifest.features, len(self.class_names))
        self.network.load_state_dict(safetensors.torch.load(weights), assign=True)
        self._fields = tensors.LatestField(self.network.hops)
        self.eval()

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(*read_model(folder))
        except RuntimeError as error:
            raise InputError(f"{folder / MANIFEST} does not describe the weights beside it: {error}") from None

    def save(self, folder: str | Path) -> None:
        """Write the model as it is now, for `graphnas.load` and `graphnas predict`."""
        check_replaceable(folder := Path(folder).expanduser())
        state = {
            name: value.to("cpu", torch.float32 if value.is_floating_point() else value.dtype)
            for name, value in self.network.state_dict().items()
        }
        manifest = self.manifest.model_copy(update={"origin": None})
        write_model(folder, manifest, safetensors.torch.save(state))

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        """As in the search, direction is ignored, self-loops are dropped and duplicates merged. x may be sparse."""
        if x.dim() != 2 or x.shape[1] != self.manifest.features:
            raise InputError(f"x must have shape (nodes, {self.manifest.features}), not {tuple(x.shape)}")
        at = self._placement(x)
        field = self._fields.get(len(x), edge_index, edge_weight, at)
        # A copy, since the backward pass reads the logits and the caller may change them in place.
        return self.network(replace(field, features=tensors.to_rows(x, at))).clone()

    def predict(self, data: Any, **layout: Any) -> DataFrame:
        """Each node's id, likeliest label, and that label's probability. `data` is as for `graphnas.search`."""
        from pandas import DataFrame

        dataset, was_training = self._dataset(data, layout), self.training
        batch = exact_batch(self.network, dataset.graph, np.arange(dataset.graph.num_nodes), self._placement())
        confidence, chosen = batch.logits(self.network).softmax(1).cpu().max(1)
        self.train(was_training)
        labels = np.array(self.class_names, object)[chosen.numpy()]
        return DataFrame({"id": dataset.ids, "label": labels, "confidence": confidence.numpy()})

    def encode(self, data: Any, **layout: Any) -> Data:
        """`data` as the tensors that this model reads: x, edge_index, edge_weight, and y with -1 for no label."""
        return tensors.to_pyg(self._dataset(data, layout), self._encoding_name())

    def extra_repr(self) -> str:
        return self.architecture

    def _placement(self, x: Tensor | None = None) -> ops.Placement:
        return ops.Placement.of(next(self.parameters(), torch.zeros(0) if x is None else x))

    def _encoding_name(self) -> str:
        return hashlib.sha256(self.manifest.model_dump_json(include={"encoding"}).encode()).hexdigest()[:16]

    def _dataset(self, data: Any, layout: dict[str, Any]) -> Dataset:
        encoding, encoded_as = self.manifest.encoding, getattr(data, "encoded_as", None)
        if encoded_as and encoded_as == self._encoding_name():
            dataset = tensors.from_encoded(data, self.class_names)
        elif encoded_as and not (encoding and isinstance(encoding.encoders[0], AsGiven)):
            raise InputError("this Data was encoded by another model; pass the data that it was made from")
        else:
            dataset = load_dataset(data, Layout(**layout), encoding)
        if dataset.encoding and not encoding:
            raise InputError("this model was searched on a built-in data set, so it knows no columns to read")
        if (width := dataset.graph.num_features) != self.manifest.features:
            raise InputError(f"{dataset.name} has {width} features, but the model needs {self.manifest.features}")
        return dataset
