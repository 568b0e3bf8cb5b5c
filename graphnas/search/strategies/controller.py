"""GraphNAS's LSTM controller, in NumPy: a step is so small that torch would spend most of it on overhead."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from graphnas.spaces.space import Decision

WIDTH = 100
INITIAL_RANGE = 0.1
TANH_CONSTANT = 2.5
TEMPERATURE = 5.0


@dataclass(frozen=True)
class Step:
    """One decision of a roll-out, with what its gradient needs."""

    option: int
    probabilities: np.ndarray
    squashed: np.ndarray
    inputs: np.ndarray
    gates: np.ndarray
    previous_cell: np.ndarray
    tanh_cell: np.ndarray
    hidden: np.ndarray


class Controller:
    """A one-layer LSTM that reads the embedding of the previous option and emits logits 2.5·tanh(raw / 5).

    Decisions of one name share their embeddings and decoder. `weights` and `gradient` are flat, for the optimiser.
    """

    def __init__(self, decisions: Sequence[Decision], rng: np.random.Generator) -> None:
        rows: dict[Decision, slice] = {}
        options = 0
        for decision in dict.fromkeys(decisions):
            rows[decision] = slice(options, options + len(decision.options))
            options += len(decision.options)
        self.rows = [rows[decision] for decision in decisions]
        self._shapes = [(4 * WIDTH, 2 * WIDTH), (4 * WIDTH,), (options, WIDTH), (options, WIDTH), (options,)]
        size = sum(np.prod(shape) for shape in self._shapes)
        self.weights = rng.uniform(-INITIAL_RANGE, INITIAL_RANGE, size).astype(np.float32)
        self.lstm, self.lstm_bias, self.embedding, self.decoder, self.decoder_bias = self.unflatten(self.weights)
        self.decoder_bias[:] = 0

    def unflatten(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), self._shapes, strict=True)]

    def roll_out(self, pick: Callable[[int, np.ndarray], int]) -> list[Step]:
        """Run from a zero state. `pick(position, probabilities)` says which option each decision takes."""
        steps = []
        embedded = hidden = cell = np.zeros(WIDTH, np.float32)
        for position, rows in enumerate(self.rows):
            inputs = np.concatenate((embedded, hidden))
            raw = (self.lstm @ inputs + self.lstm_bias).reshape(4, WIDTH)
            gates = expit(raw)
            gates[2] = np.tanh(raw[2])
            write, keep, candidate, read = gates
            previous_cell, cell = cell, keep * cell + write * candidate
            tanh_cell = np.tanh(cell)
            hidden = read * tanh_cell
            squashed = np.tanh((self.decoder[rows] @ hidden + self.decoder_bias[rows]) / TEMPERATURE)
            odds = np.exp(TANH_CONSTANT * squashed)
            probabilities = odds / odds.sum()
            option = pick(position, probabilities)
            embedded = self.embedding[rows.start + option]
            steps.append(Step(option, probabilities, squashed, inputs, gates, previous_cell, tanh_cell, hidden))
        return steps

    def gradient(self, steps: Sequence[Step], advantages: np.ndarray) -> np.ndarray:
        """The gradient of Σ_t advantage_t · log p(option_t), for a roll-out with the present weights."""
        flat = np.zeros_like(self.weights)
        lstm, lstm_bias, embedding, decoder, decoder_bias = self.unflatten(flat)
        d_gates = np.empty((len(steps), 4 * WIDTH), np.float32)
        d_embedded = d_hidden = d_cell = np.zeros(WIDTH, np.float32)
        for position in reversed(range(len(steps))):
            step, rows = steps[position], self.rows[position]
            embedding[rows.start + step.option] += d_embedded
            d_logits = -step.probabilities
            d_logits[step.option] += 1
            d_logits *= (1 - step.squashed**2) * float(advantages[position] * TANH_CONSTANT / TEMPERATURE)
            decoder[rows] += d_logits[:, None] * step.hidden
            decoder_bias[rows] += d_logits
            d_hidden = d_hidden + d_logits @ self.decoder[rows]
            write, keep, candidate, read = step.gates
            d_cell = d_cell + d_hidden * read * (1 - step.tanh_cell**2)
            slopes = step.gates * (1 - step.gates)
            slopes[2] = 1 - candidate**2
            upstream = (d_cell * candidate, d_cell * step.previous_cell, d_cell * write, d_hidden * step.tanh_cell)
            d_gates[position] = np.concatenate(upstream) * slopes.ravel()
            d_embedded, d_hidden = (d_gates[position] @ self.lstm).reshape(2, WIDTH)
            d_cell = d_cell * keep
        np.matmul(d_gates.T, np.array([step.inputs for step in steps]), out=lstm)
        lstm_bias[:] = d_gates.sum(axis=0)
        return flat
