"""The Numba back end against plain torch in float64, and plain torch against finite differences."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from helpers import GAT, random_graph
from hypothesis import given
from hypothesis import strategies as st

from graphnas import ops
from graphnas.ops.cpu import jit
from graphnas.sampling.field import exact_field
from graphnas.spaces.descriptions import parse

CPU = ops.Placement()
WIDTHS = st.sampled_from([1, 7, 8, 17, 32, 63, 64, 127, 128, 200])


def random_matrix(rows, columns, density, seed):
    return sp.random_array((rows, columns), density=density, format="csr", dtype=np.float32, random_state=seed)


def primitives(pattern, heads, width):
    """Each primitive with the shapes of its tensors."""
    edges, sources = (pattern.num_edges, heads), (pattern.num_sources, heads, width)
    return {
        "sum": (lambda w, x: ops.weighted_sum(pattern, w, x), edges, sources),
        "sum of a shared head": (lambda w, x: ops.weighted_sum(pattern, w, x), edges, (sources[0], 1, width)),
        "sum of all heads": (lambda w, x: ops.weighted_sum(pattern, w, x, add_heads=True), edges, sources),
        "max": (lambda w, x: ops.weighted_max(pattern, w, x), edges, sources),
        "dot": (lambda s, t: ops.edge_dot(pattern, s, t), sources, (pattern.num_targets, heads, width)),
        "head dots": (ops.head_dots, sources, (2, heads, width)),
        "additive": (lambda ends: ops.edge_additive(pattern, ends, both_ways=True), (sources[0], 2, heads)),
        "gene": (lambda z, vectors: ops.edge_gene(pattern, z, vectors), sources, (3, heads, width)),
        "softmax": (lambda scores: ops.edge_softmax(pattern, 30 * scores), edges),
    }


NAMES = list(primitives(ops.Pattern(np.zeros(1), np.zeros(0), 0), 1, 1))


def random_tensors(shapes, seed):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(shape, generator=generator) for shape in shapes]


def value_and_gradients(function, tensors, dtype):
    inputs = [x.to(dtype, copy=True).requires_grad_() for x in tensors]
    out = function(*inputs)
    (direction,) = random_tensors([out.shape], 1)
    return [x.double() for x in (out.detach(), *torch.autograd.grad(out, inputs, direction.to(dtype)))]


def assert_back_ends_agree(function, tensors):
    results = [value_and_gradients(function, tensors, dtype) for dtype in (torch.float32, torch.float64)]
    for fast, plain in zip(*results, strict=True):
        scale = float(plain.abs().max()) if plain.numel() else 0
        torch.testing.assert_close(fast, plain, rtol=1e-4, atol=2e-5 * max(scale, 1))


@pytest.mark.parametrize("name", NAMES)
@given(heads=st.sampled_from([1, 3, 9]), width=WIDTHS, density=st.sampled_from([0, 0.1, 0.9]), seed=st.integers(0, 99))
def test_kernels_match_plain_torch(name, heads, width, density, seed):
    pattern = ops.Sparse.from_scipy(random_matrix(8, 11, density, seed), CPU).pattern
    function, *shapes = primitives(pattern, heads, width)[name]
    assert_back_ends_agree(function, random_tensors(shapes, seed))


@pytest.mark.parametrize("name", NAMES)
def test_plain_torch_passes_gradcheck(name):
    function, *shapes = primitives(ops.Sparse.from_scipy(random_matrix(4, 5, 0.4, 0), CPU).pattern, 2, 3)[name]
    assert torch.autograd.gradcheck(function, [x.double().requires_grad_() for x in random_tensors(shapes, 0)])


@pytest.mark.parametrize("name", ops.ACTIVATIONS)
@given(width=WIDTHS, scale=st.sampled_from([1e-4, 1, 10, 1e3]))
def test_activations_have_float32_accuracy(name, width, scale):
    x, bias = (scale * tensor for tensor in random_tensors([(5, width), (width,)], width))
    assert_back_ends_agree(lambda *both: ops.activate(both[0], name, both[1]), [x, bias])
    torch.testing.assert_close(ops.activate(x, name), ops.activate(x.double(), name).float(), rtol=2e-6, atol=1e-20)


@pytest.mark.parametrize("name", ops.ACTIVATIONS)
def test_activations_pass_nan_on(name):
    assert ops.activate(torch.full((1, 3), torch.nan), name, torch.zeros(3)).isnan().all()


def test_a_narrow_dense_product_matches_torch():
    assert_back_ends_agree(ops.linear, random_tensors([(300, 200), (200, 7)], 0))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@given(width=WIDTHS, rate=st.sampled_from([0.1, 0.6, 0.9]))
def test_sparse_dropout_uses_one_mask_for_value_gradient_and_first_rows(dtype, width, rate):
    matrix = random_matrix(60, 50, 0.5, width)
    torch.manual_seed(width)
    dropped = ops.dropout(ops.Sparse.from_scipy(matrix, ops.Placement(dtype=dtype)), rate, training=True)
    dense, original = dropped @ torch.eye(50, dtype=dtype), torch.tensor(matrix.toarray(), dtype=dtype)
    torch.testing.assert_close(dense, (dense != 0) * original / (1 - rate))
    assert (dense != 0).sum() / matrix.nnz == pytest.approx(1 - rate, abs=0.06)

    weight = random_tensors([(50, width)], 0)
    actual = value_and_gradients(lambda w: ops.first_rows(dropped, 40) @ w, weight, dtype)
    torch.testing.assert_close(actual, value_and_gradients(lambda w: dense[:40] @ w, weight, dtype), rtol=0, atol=1e-3)


def test_dense_dropout_draws_independent_masks_and_reuses_them_for_the_gradient():
    torch.manual_seed(0)
    x = torch.ones(999, 1001, requires_grad=True)
    first, second = (ops.dropout(x, 0.6, training=True) for _ in range(2))
    assert first.unique().tolist() == [0, 2.5]
    assert first.mean().item() == pytest.approx(1, abs=0.005)
    for other in (second, *(first.flatten().roll(shift) for shift in (1, 2, 1001, 1024))):
        assert abs(np.corrcoef(first.detach().flatten(), other.detach().flatten())[0, 1]) < 0.005
    assert torch.equal(torch.autograd.grad(first.sum(), x)[0], first)


def test_adam_follows_torchs():
    ours, theirs = ([x.requires_grad_() for x in random_tensors([(37, 3), (5,)], 0)] for _ in range(2))
    groups = [{"params": theirs[:1], "weight_decay": 0.1}, {"params": theirs[1:]}]
    for weights, adam in ((ours, ops.adam({ours[0]: 0.1, ours[1]: 0}, 0.01)), (theirs, torch.optim.Adam(groups, 0.01))):
        for _ in range(50):
            sum(weight.sin().sum() for weight in weights).backward()
            adam.step()
            adam.zero_grad()
    torch.testing.assert_close(ours, theirs)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("heads", "width"), [(1, 200), (5, 9)])
def test_threads_change_no_bit(name, heads, width, monkeypatch):
    function, *shapes = primitives(ops.Sparse.from_scipy(random_matrix(30, 31, 0.5, 0), CPU).pattern, heads, width)[
        name
    ]
    alone = value_and_gradients(function, random_tensors(shapes, 0), torch.float32)
    monkeypatch.setattr(jit, "_WORK_PER_THREAD", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    torch.testing.assert_close(
        value_and_gradients(function, random_tensors(shapes, 0), torch.float32), alone, rtol=0, atol=0
    )


def test_wrong_shapes_never_reach_a_kernel():
    matrix = ops.Sparse.from_scipy(random_matrix(4, 5, 0.5, 0), CPU)
    with pytest.raises(ValueError, match="shape"):
        matrix @ torch.ones(4, 2)
    with pytest.raises(ValueError, match="shape"):
        ops.weighted_sum(matrix.pattern, torch.ones(3, 1), torch.ones(5, 1, 2))


@pytest.mark.parametrize(
    "description", [GAT, GAT.replace("gat,sum", "gene-linear,max"), "2,gat_2,1,zeroize,concat,elu"]
)
def test_the_plain_back_end_keeps_every_tensor_on_its_device(description):
    """torch refuses to mix the meta device with the CPU, as it does a GPU."""
    meta = ops.Placement(torch.device("meta"))
    network = parse(description).build(9, 3).to(meta.device)
    logits = network(exact_field(random_graph(), np.arange(5), network.hops, meta))
    logits.sum().backward()
    assert logits.shape == (5, 3)
    assert all(weight.grad.is_meta for weight in network.parameters())
