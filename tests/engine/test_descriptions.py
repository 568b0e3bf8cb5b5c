import math

import pytest
from helpers import GAT
from hypothesis import given
from hypothesis import strategies as st

from graphnas.errors import InputError
from graphnas.spaces.catalogue import SPACES
from graphnas.spaces.descriptions import parse


@pytest.mark.parametrize(("name", "size"), [("macro", 9408**2), ("cell", 12_960 * 2100), ("simple", 864)])
def test_spaces_have_the_papers_sizes(name, size):
    assert math.prod(len(decision.options) for decision in SPACES[name]().decisions) == size


@pytest.mark.parametrize("name", SPACES)
@given(data=st.data())
def test_a_description_survives_parsing(name, data):
    space = SPACES[name]()
    description = space.describe(tuple(data.draw(st.integers(0, len(d.options) - 1)) for d in space.decisions))
    assert parse(description).description == description


def test_the_last_width_makes_no_other_model():
    assert len({SPACES["macro"](1).describe((0, 0, 0, width, 0)) for width in range(7)}) == 1


def test_brackets_spaces_quotes_and_capitals_are_accepted():
    assert parse(str(GAT.upper().split(","))) == parse(GAT)


def test_overrides_replace_settings():
    recipe = parse("1,gcn,2,gat_4,add,relu,hidden=64,weight-decay=0.1", hidden=8, lr=None)
    assert recipe.description == "1,gcn,2,gat_4,add,relu,weight_decay=0.1,hidden=8"


def test_growing_keeps_the_fixed_layers_and_decides_only_the_last():
    space = SPACES["macro"](3, fixed=parse(GAT).layers)
    assert space.describe((0,) * 5) == GAT.replace("avg", "concat") + ",first_order,const,sum,avg,1,8,sigmoid"


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("", "cannot start with"),
        ("first_order,gat,sum", "seven items"),
        (GAT.replace("elu", "gelu"), "'gelu' is no activation"),
        (GAT.replace("avg", "concat"), "must be avg"),
        (GAT.replace("8,8", "0,8"), "heads must be"),
        (GAT + ",dropout=1", "dropout=1"),
        (GAT + ",lr=nan", "lr=nan"),
        (GAT + ",lr=1,lr=2", "twice"),
        (GAT + ",colour=red", "no setting 'colour'"),
        ("1,gcn,4,gcn,add,relu", "input of node 2"),
        ("1,gcn,add", "3 items"),
        ("simple,gcn,16", "width between"),
    ],
)
def test_a_bad_description_names_its_fault(description, cause):
    with pytest.raises(InputError, match=cause):
        parse(description)
