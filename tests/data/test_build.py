import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from graphnas.data.build import build_graph


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 4))), st.booleans())
def test_adjacency_matches_a_dense_construction(edges, weighted):
    sources, targets, weights = np.array(edges, int).reshape(-1, 3).T
    expected = np.zeros((6, 6))
    np.add.at(expected, (sources, targets), weights if weighted else 1)
    np.fill_diagonal(expected, 0)
    expected = np.maximum(expected, expected.T)
    adjacency = build_graph(np.ones((6, 1)), sources, targets, weights if weighted else None).adjacency
    np.testing.assert_array_equal(adjacency.toarray(), expected if weighted else expected > 0)
    assert adjacency.nnz == np.count_nonzero(expected)
    assert (adjacency.dtype, adjacency.indices.dtype, adjacency.indptr.dtype) == (np.float32, np.int32, np.int32)
    assert all((np.diff(row) > 0).all() for row in np.split(adjacency.indices, adjacency.indptr))


@pytest.mark.parametrize(
    ("filled", "form", "is_sparse"),
    [
        (10, np.asfortranarray, True),
        (20, np.asfortranarray, False),
        (30, sp.coo_array, True),
        (40, sp.coo_array, False),
    ],
)
def test_features_are_sparse_when_mostly_zero(filled, form, is_sparse):
    values = (np.arange(100) < filled).reshape(10, 10) * 2.0
    features = build_graph(form(values), np.array([0]), np.array([1])).features
    assert isinstance(features, sp.csr_array) if is_sparse else features.flags.c_contiguous
    assert features.dtype == np.float32
    np.testing.assert_array_equal(features.toarray() if is_sparse else features, values)
