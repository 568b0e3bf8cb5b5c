"""How to train, apart from the model's own recipe."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

Metric = Literal["accuracy", "macro-f1", "roc-auc"]
Estimator = Literal["exact", "ns", "is", "cv", "cvd"]


class TrainSettings(BaseModel):
    """`epochs` and `patience` override the recipe's when given. A patience of 0 never stops early."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epochs: PositiveInt | None = None
    patience: NonNegativeInt | None = None
    metric: Metric = "accuracy"
    device: str = "cpu"
    estimator: Literal["auto"] | Estimator = "auto"
    """`auto` is exact training if that fits in memory, and otherwise CVD with preprocessing."""
    fanout: PositiveInt = 2
    batch_size: PositiveInt | None = None
    """Labelled nodes in a step. By default all of them in exact training, and about 1,000 in sampled training."""
    preprocess: bool = False
    memory_limit: PositiveInt | None = None
    """Bytes that one training may take. By default, most of the device's memory."""
