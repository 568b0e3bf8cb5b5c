import itertools

import numpy as np
import pytest

from graphnas.errors import InputError
from graphnas.search.lookup import search_table
from graphnas.spaces.tabular import OPERATIONS, Scores, TabularSpace, canonical_key, load_table


def every_key(table):
    return {table.describe(c) for c in itertools.product(*(range(len(d.options)) for d in table.decisions))}


@pytest.mark.parametrize(
    ("links", "operations", "key"),
    [((0, 1, 2, 1), "gcn gin fc cheb", "61237"), ((0, 1, 2, 3), "gcn gcn skip skip", "88811")],
)
def test_known_keys(links, operations, key):
    assert canonical_key(links, tuple(map(OPERATIONS.index, operations.split()))) == key


@pytest.mark.parametrize(("name", "entries"), [("cora", 26_206), ("proteins", 2_021)])
def test_the_space_reaches_exactly_the_published_entries(real_data, name, entries):
    table = load_table(name)
    assert len(table.scores) == entries
    assert every_key(table) == {*table.scores, "88888"}


def test_a_trace_follows_the_validation_pick_to_no_regret():
    keys = sorted(every_key(TabularSpace({"00011": Scores(0, 0)})))
    table = TabularSpace({key: Scores(n / 1000, 1 - n / 1000) for n, key in enumerate(keys, start=1)})
    trace = search_table(table, "evolution", len(keys) + 5, seed=0)
    assert len(trace.regret) == len(keys) + 5
    assert (np.diff(trace.regret) <= 0).all()
    assert trace.regret[0] > trace.regret[-1] == 0
    np.testing.assert_allclose(trace.test, 1 - trace.val)


def test_an_unknown_table_is_named():
    with pytest.raises(InputError, match="reddit"):
        load_table("reddit")
