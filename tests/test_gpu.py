"""A real GPU against the CPU's kernels, which the other tests hold to PyG."""

import copy
import os

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import GAT, GCN, TINY, run, run_json
from oracles import GRAPHS

from baselines.catalogue import BASELINES
from bench.cases import parse
from graphnas.data.load import load_dataset
from graphnas.ops import Placement
from graphnas.spaces.catalogue import SPACES
from graphnas.training.batch import exact_batch
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def drawn(space, seed):
    rng = np.random.default_rng(seed)
    return space.describe(tuple(int(rng.integers(len(decision.options))) for decision in space.decisions))


def logits_and_gradients(network, graph, device):
    network = copy.deepcopy(network).to(device).eval()
    batch = exact_batch(network, graph, np.array([7, graph.num_nodes - 1, 2, 11, 5]), Placement(torch.device(device)))
    logits = batch.pick(network(batch.field))
    if logits.requires_grad:
        logits.sin().sum().backward()
    return [logits.cpu(), *((torch.zeros_like(w) if w.grad is None else w.grad).cpu() for w in network.parameters())]


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
@pytest.mark.parametrize("description", [*BASELINES, *(drawn(s(), i) for s in SPACES.values() for i in range(10))])
def test_logits_and_gradients_are_those_of_the_cpu(description, graph):
    torch.manual_seed(0)
    network = parse(description).build(graph.num_features, 3)
    with torch.no_grad():  # zero biases would put activations on their kinks
        for weight in network.parameters():
            weight.add_(0.02 * torch.randn(weight.shape))
    on_gpu, on_cpu = (logits_and_gradients(network, graph, device) for device in ("cuda", "cpu"))
    for actual, expected in zip(on_gpu, on_cpu, strict=True):
        torch.testing.assert_close(actual, expected, rtol=1e-3, atol=1e-4 * max(1, expected.abs().max().item()))


@pytest.mark.parametrize(
    ("description", "estimator"),
    [
        *((name, "exact") for name in BASELINES),
        *((model, estimator) for model in (GAT, GCN) for estimator in ("exact", "ns", "cv", "cvd")),
        (GCN, "is"),
    ],
)
def test_training_learns_as_on_the_cpu_and_leaves_the_generator_alone(description, estimator):
    data, recipe, before = load_dataset("synthetic"), parse(description, dropout=0.3), torch.cuda.get_rng_state()
    on_gpu, on_cpu = (
        fit(recipe, data.task(data.own_split), TrainSettings(epochs=60, estimator=estimator, device=device), 0).outcome
        for device in ("cuda", "cpu")
    )
    assert on_gpu.val_acc > max(0.4, on_cpu.val_acc - 0.15)
    assert torch.equal(torch.cuda.get_rng_state(), before)


def test_a_model_that_was_searched_on_a_gpu_predicts_without_one(tmp_path):
    flags = "--samples", 4, "--epochs", 40, "--seeds", 2, "--device", "cuda"
    run_json("graphnas", "search", TINY, "--out", tmp_path / "run", *flags)
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    finished = run("graphnas", "predict", tmp_path / "run", TINY, "--out", tmp_path / "p.csv", env=hidden)
    assert finished.returncode == 0, finished.stderr
    assert np.mean(pd.read_csv(tmp_path / "p.csv")["label"] == load_dataset(TINY).labels) > 0.6
