"""How to train, apart from the model's own recipe."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

Metric = Literal["accuracy", "macro-f1", "roc-auc"]


class TrainSettings(BaseModel):
    """`epochs` and `patience` override the recipe's when given. A patience of 0 never stops early."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epochs: PositiveInt | None = None
    patience: NonNegativeInt | None = None
    metric: Metric = "accuracy"
    device: str = "cpu"
    memory_limit: PositiveInt | None = None
    """Bytes that one training may take. By default, the machine's memory."""
