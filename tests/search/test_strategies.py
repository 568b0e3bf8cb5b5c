"""One contract for every strategy, and the controller's gradient against torch."""

import os
import subprocess
import sys
from collections import deque

import numpy as np
import pytest
import torch
from toys import ToySpace, reward

from graphnas.search.strategies.catalogue import strategy_class
from graphnas.search.strategies.controller import WIDTH, Controller
from graphnas.search.strategies.reinforce import LEARNING_RATE, Adam
from graphnas.spaces.space import Decision

GUIDED = ["tpe", "evolution", "surrogate"]
ALL = ["random", "reinforce", *GUIDED]


def proposals(name, space, count, seed=0, window=1, score=reward, cost=None):
    strategy = strategy_class(name)(space, seed, cost)
    outstanding, asked = deque(), []
    for _ in range(count):
        if len(outstanding) == window:
            choice = outstanding.popleft()
            strategy.tell(choice, score(space.describe(choice)))
        if (choice := strategy.ask()) is None:
            break
        outstanding.append(choice)
        asked.append(space.describe(choice))
    return asked


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("score", [reward, lambda _: None, lambda _: 0.5], ids=["varied", "failing", "flat"])
def test_proposals_follow_the_seed_whatever_the_rewards(name, score):
    space = ToySpace((5, 1, 6, 3))
    first = proposals(name, space, 25, window=4, score=score)
    assert len(first) == 25
    assert first == proposals(name, space, 25, window=4, score=score)
    assert first != proposals(name, space, 25, seed=1, window=4, score=score)


def test_fresh_processes_with_other_hash_seeds_propose_the_same():
    script = f"""
from graphnas.search.lookup import search_table
from graphnas.spaces.tabular import Scores, TabularSpace
keys = [key for key in range(88888) if "9" not in str(key)]
table = TabularSpace({{f"{{key:05}}": Scores(key * 7919 % 1009 / 1009, key) for key in keys}})
print([search_table(table, name, 40, 3, window=4).test.tolist() for name in {ALL}])
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": hash_seed})
        for hash_seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("name", GUIDED)
@pytest.mark.parametrize("sizes", [(1, 1), (3, 2, 4)])
def test_no_model_is_repeated_and_a_small_space_runs_out(name, sizes):
    asked = proposals(name, ToySpace(sizes), 40, window=3)
    assert len(asked) == len(set(asked)) == np.prod(sizes)


@pytest.mark.parametrize("name", [*GUIDED, "portfolio"])
def test_the_portfolio_comes_first_cheapest_first(name):
    asked = proposals(name, ToySpace((3, 3), portfolio=((2, 2), (0, 1))), 5, cost=lambda choice: 1 + sum(choice))
    assert asked[:2] == ["ab", "cc"]
    assert len(asked) == (2 if name == "portfolio" else 5)


@pytest.mark.parametrize("name", GUIDED)
@pytest.mark.parametrize("dear", [1000.0, np.inf])
def test_a_dear_child_waits_until_the_search_has_grown(name, dear):
    asked = proposals(name, ToySpace((6,) * 5), 40, cost=lambda choice: dear if choice[0] == 2 else 1.0)
    assert not any(description.startswith("c") for description in asked)


@pytest.mark.parametrize("name", GUIDED)
def test_the_ceiling_grows_with_the_root_of_the_cost_so_far(name):
    space = ToySpace((6,) * 4, portfolio=((0, 0, 0, 0),))
    asked = proposals(name, space, 200, cost=lambda choice: 4.0 if choice[0] == 2 else 1.0)
    assert 64 <= min(index for index, description in enumerate(asked) if description.startswith("c")) < 200


@pytest.mark.parametrize(("name", "count"), [("tpe", 100), ("evolution", 100), ("surrogate", 100), ("reinforce", 1200)])
@pytest.mark.parametrize("window", [1, 16])
def test_learning_clearly_beats_random_search(name, count, window):
    def late_mean(strategy):
        return np.mean([reward(found) for found in proposals(strategy, ToySpace((6,) * 6), count, window=window)[-30:]])

    assert late_mean(name) > late_mean("random") + 0.2


def test_the_controllers_gradient_matches_autograd():
    shared = Decision("shared", (1, 2, 3))
    controller = Controller([shared, Decision("other", ("a", "b")), shared, shared], np.random.default_rng(0))
    controller.weights *= 5
    choice, advantages = (2, 0, 2, 1), np.array([0.5, -1.0, 2.0, 0.3])
    ours = controller.gradient(controller.roll_out(lambda position, _: choice[position]), advantages)

    weights = [torch.tensor(part, requires_grad=True) for part in controller.unflatten(controller.weights)]
    lstm, bias, embedding, decoder, decoder_bias = weights
    cell = torch.nn.LSTMCell(WIDTH, WIDTH)
    named = {"weight_ih": lstm[:, :WIDTH], "weight_hh": lstm[:, WIDTH:], "bias_ih": bias, "bias_hh": 0 * bias}
    embedded, state, objective = torch.zeros(WIDTH), None, 0
    for rows, option, advantage in zip(controller.rows, choice, advantages, strict=True):
        state = torch.func.functional_call(cell, named, (embedded, state))
        logits = 2.5 * torch.tanh((decoder[rows] @ state[0] + decoder_bias[rows]) / 5)
        objective = objective + advantage * logits.log_softmax(0)[option]
        embedded = embedding[rows][option]
    expected = torch.cat([gradient.ravel() for gradient in torch.autograd.grad(objective, weights)])
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_adam_matches_torch():
    ours, theirs = Adam(np.zeros(4)), torch.zeros(4, dtype=torch.float64)
    optimiser = torch.optim.Adam([theirs], lr=LEARNING_RATE, maximize=True)
    for gradient in np.random.default_rng(0).normal(size=(5, 4)) * [1, 1e-3, 1e-8, 0]:
        ours.ascend(gradient)
        theirs.grad = torch.tensor(gradient)
        optimiser.step()
    np.testing.assert_allclose(ours.weights, theirs, atol=1e-12)
