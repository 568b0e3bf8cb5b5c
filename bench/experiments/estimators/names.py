"""The methods and variants of the estimators experiment's rows."""

from typing import Any

from graphnas.training.plan import BATCH_SIZE

FULL_BATCH = "full batch"
METHODS = ("exact", "ns", "ns+pp", "is+pp", "cv+pp", "cvd+pp", FULL_BATCH)
ORDERS = ("m1", "m1+pp")
NO_DROPOUT, PROBE = "no dropout", "probe"


def estimator_settings(method: str) -> dict[str, Any]:
    """As in the paper, Exact takes the same mini-batches as the others."""
    return {"estimator": method.removesuffix("+pp"), "preprocess": method.endswith("+pp"), "batch_size": BATCH_SIZE}
