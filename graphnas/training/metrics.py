"""Scores of logits against class numbers, from 0 to 1."""

import numpy as np
from torch import Tensor

from graphnas.errors import InputError
from graphnas.training.settings import Metric


def score(metric: Metric, logits: Tensor, labels: np.ndarray) -> float:
    """Macro-F1 and ROC-AUC (one class against the rest) average over the classes that `labels` holds."""
    predicted = logits.argmax(1).cpu().numpy()
    if metric == "accuracy":
        return float((predicted == labels).mean())

    from sklearn.metrics import f1_score, roc_auc_score

    present = np.unique(labels)
    if metric == "macro-f1":
        return float(f1_score(labels, predicted, labels=present, average="macro", zero_division=0))
    if len(present) < 2:
        raise InputError("ROC-AUC needs at least two classes among the nodes it scores")
    chances = logits.double().log_softmax(1).cpu().numpy()
    return float(np.mean([roc_auc_score(labels == label, chances[:, label]) for label in present]))
