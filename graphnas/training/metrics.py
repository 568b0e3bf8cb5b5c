"""Scores of logits against class numbers, from 0 to 1.

A search scores every epoch, and scikit-learn's versions take longer than a small model's epoch.
"""

import numpy as np
from torch import Tensor

from graphnas.errors import InputError
from graphnas.training.settings import Metric


def score(metric: Metric, logits: Tensor, labels: np.ndarray) -> float:
    """Macro-F1 and ROC-AUC (one class against the rest) average over the classes that `labels` holds."""
    if metric == "roc-auc":
        return _roc_auc(logits.double().log_softmax(1).cpu().numpy(), labels)
    predicted = logits.cpu().numpy().argmax(1)
    if metric == "accuracy":
        return float((predicted == labels).mean())
    hits, actual, claimed = (
        np.bincount(classes, minlength=logits.shape[1]) for classes in (labels[predicted == labels], labels, predicted)
    )
    return float(np.mean(2 * hits[actual > 0] / (actual + claimed)[actual > 0]))


def _roc_auc(chances: np.ndarray, labels: np.ndarray) -> float:
    """The chance that a member of the class ranks above a non-member, with ties counting half."""
    if len(present := np.unique(labels)) < 2:
        raise InputError("ROC-AUC needs at least two classes among the nodes it scores")
    areas = []
    for label in present:
        members, others = chances[labels == label, label], np.sort(chances[labels != label, label])
        areas.append((others.searchsorted(members) + others.searchsorted(members, "right")).mean() / (2 * len(others)))
    return float(np.mean(areas))
