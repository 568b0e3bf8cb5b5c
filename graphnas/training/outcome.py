"""What one training reports."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["ok", "diverged", "out_of_memory", "worker_died"]


class Outcome(BaseModel):
    """Scores are taken at the epoch of lowest validation loss, and are None unless the status is `ok`.

    `val_score` and `test_score` are in the settings' metric. Test figures come from `with_test_scores` alone.
    """

    model_config = ConfigDict(frozen=True)

    status: Status
    val_acc: float | None = None
    val_score: float | None = None
    val_loss: float | None = None
    test_acc: float | None = None
    test_score: float | None = None
    best_epoch: int = 0
    epochs: int = 0
    seconds: float = 0.0
    seconds_per_epoch: float = 0.0
    parameters: int = 0
