"""Comparing a network on pruned blocks with an independent full-graph PyG model that uses the same weights."""

import copy

import numpy as np
import pytest
import torch
from helpers import pyg_inputs, random_graph
from torch.func import functional_call

from graphnas.ops import Placement
from graphnas.training.batch import exact_batch

GRAPHS = {"dense": random_graph(), "sparse": random_graph(sparse=True, seed=1), "no edges": random_graph(edges=0)}

# float32 on the CPU selects the Numba kernels, and float64 the plain torch code that a GPU runs.
both_back_ends = pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=["numba", "torch"])


def stock(layer, weights, *inputs):
    """Run a stock PyG layer with the given tensors as all of its parameters."""
    assert weights.keys() == dict(layer.named_parameters()).keys()
    return functional_call(layer.double(), weights, inputs)


def assert_matches(network, oracle, graph, dtype):
    """`oracle(twin, x, edge_index)` computes every node's logits from the weights of a float64 twin."""
    generator = torch.Generator().manual_seed(1)
    with torch.no_grad():  # zero biases would hide mistakes
        for weight in network.parameters():
            weight.add_(0.2 * torch.randn(weight.shape, generator=generator))
    twin, network = copy.deepcopy(network).double().eval(), network.to(dtype).eval()
    nodes = np.array([7, graph.num_nodes - 1, 2, 11, 5])
    batch = exact_batch(network, graph, nodes, Placement(dtype=dtype))
    actual, expected = batch.pick(network(batch.field)), oracle(twin, *pyg_inputs(graph))[nodes]
    torch.testing.assert_close(actual.double(), expected, rtol=1e-4, atol=2e-5)

    direction = torch.randn(expected.shape, generator=generator)
    for logits in (actual, expected):
        (logits * direction).sum().backward()
    for (name, ours), theirs in zip(network.named_parameters(), twin.parameters(), strict=True):
        gradients = [torch.zeros(w.shape).double() if w.grad is None else w.grad.double() for w in (ours, theirs)]
        tolerance = 2e-5 * max(1, gradients[1].abs().max())
        torch.testing.assert_close(*gradients, rtol=1e-4, atol=tolerance, msg=lambda text, name=name: f"{name}: {text}")
