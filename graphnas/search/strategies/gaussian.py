"""A Gaussian process over the choices of a space."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from graphnas.spaces.space import Decision

NOISE = 0.15
ADDITIVE, JOINT, POOLED = 0.3, 0.6, 0.3
"""Prior variances of three effects: of each option, of the options together, and of how often each option occurs."""
ADJACENT_LIKENESS = 0.5
"""The correlation between consecutive options of a numeric decision."""


class ChoiceProcess:
    """Choices are arrays of shape (count, decisions). Pooling lets one layer's evidence inform the others."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        self._codes = [_option_codes(decision) for decision in decisions]
        columns = [(decision, option) for decision in decisions for option in decision.options]
        self._pooling = np.array([[column == kind for kind in dict.fromkeys(columns)] for column in columns], float)

    def predict(
        self, told: np.ndarray, targets: np.ndarray, pending: np.ndarray, candidates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The candidates' posterior mean and deviation. Pending choices lower the deviation around them."""
        known, asked = self._encode(np.concatenate([told, pending])), self._encode(candidates)
        factor = cholesky(self._kernel(known, known) + NOISE * np.eye(len(known)), lower=True, check_finite=False)
        weights = solve_triangular(factor, self._kernel(known, asked), lower=True, check_finite=False)
        count = len(told)
        mean = solve_triangular(factor[:count, :count], targets, lower=True, check_finite=False) @ weights[:count]
        variance = ADDITIVE + JOINT + POOLED - np.einsum("ij,ij->j", weights, weights)
        return mean, np.sqrt(np.maximum(variance, 0))

    def _encode(self, choices: np.ndarray) -> np.ndarray:
        """Unit vectors, whose dot product is the share of decisions on which two choices agree."""
        codes = [code[options] for code, options in zip(self._codes, choices.T, strict=True)]
        return np.concatenate(codes, axis=1) / np.sqrt(len(codes))

    def _kernel(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        agreement = left @ right.T
        left, right = left @ self._pooling, right @ self._pooling
        pooled_distance = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
        return ADDITIVE * agreement + JOINT * np.exp(2 * (agreement - 1)) + POOLED * np.exp(-pooled_distance)


def _option_codes(decision: Decision) -> np.ndarray:
    """A unit row for each option: one-hot for names, and overlapping with those of nearby values for numbers."""
    if any(isinstance(option, str) for option in decision.options):
        return np.eye(len(decision.options))
    ranks = np.argsort(np.argsort(decision.options))
    return cholesky(ADJACENT_LIKENESS ** np.abs(ranks[:, None] - ranks), lower=True)
