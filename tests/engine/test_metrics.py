import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from graphnas.errors import InputError
from graphnas.training.metrics import score


@given(seed=st.integers(0, 999), classes=st.integers(2, 5), unseen=st.integers(0, 1))
def test_scores_are_scikit_learns(seed, classes, unseen):
    rng = np.random.default_rng(seed)
    labels = np.concatenate([np.arange(classes), rng.integers(classes, size=30)])
    logits = torch.tensor(rng.integers(3, size=(len(labels), classes + unseen)), dtype=torch.float32)  # many ties
    predicted, chances = logits.argmax(1), logits.double().log_softmax(1)
    f1 = f1_score(labels, predicted, labels=range(classes), average="macro", zero_division=0)
    area = np.mean([roc_auc_score(labels == label, chances[:, label]) for label in range(classes)])
    actual = [score(metric, logits, labels) for metric in ("accuracy", "macro-f1", "roc-auc")]
    assert actual == pytest.approx([accuracy_score(labels, predicted), f1, area])


def test_roc_auc_refuses_a_single_class():
    with pytest.raises(InputError, match="two classes"):
        score("roc-auc", torch.zeros(3, 2), np.zeros(3, int))
