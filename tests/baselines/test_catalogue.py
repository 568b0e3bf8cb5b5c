import pytest
from hypothesis import given
from hypothesis import strategies as st

from baselines.catalogue import BASELINES, original, parse, tuning_space
from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError
from graphnas.spaces.cell import HYPER_PARAMETERS
from graphnas.training.loop import fit
from graphnas.training.settings import TrainSettings

each_baseline = pytest.mark.parametrize("name", BASELINES)


@pytest.mark.parametrize(
    ("name", "dataset", "expected"),
    [
        ("gcn", "pubmed", {"hidden": 16, "dropout": 0.5, "lr": 0.01, "weight_decay": 5e-4, "epochs": 200}),
        ("gat", "cora", {"hidden": 64, "dropout": 0.6, "lr": 0.005, "output_heads": 1, "patience": 100}),
        ("GAT", "PubMed", {"lr": 0.01, "weight_decay": 1e-3, "output_heads": 8}),
        ("arma", "citeseer", {"stacks": 3, "skip_dropout": 0.75, "weight_decay": 1e-4}),
        ("arma", "pubmed", {"stacks": 2, "skip_dropout": 0}),
        ("appnp", "photo", {"hidden": 64, "weight_decay": 5e-3, "steps": 10, "alpha": 0.1}),
        ("hgcn", "citeseer", {"hidden": 30, "embedding": 15, "dropout": 0.85, "lr": 0.03, "epochs": 200}),
    ],
)
def test_original_settings(name, dataset, expected):
    assert parse(original(name, dataset)).model_dump(include=set(expected)) == expected


@each_baseline
@pytest.mark.parametrize("dataset", ["cora", "citeseer", "pubmed", "my_graph"])
def test_tuning_starts_from_the_original_and_adds_at_most_its_values_to_the_papers_grid(name, dataset):
    space = tuning_space(name, dataset)
    assert [space.describe(choice) for choice in space.portfolio] == [original(name, dataset)]
    start, options = parse(original(name, dataset)), {decision.name: decision.options for decision in space.decisions}
    for decision in HYPER_PARAMETERS:
        assert list(options[decision.name]) == sorted({*decision.options, getattr(start, decision.name)})


@each_baseline
@given(data=st.data())
def test_every_choice_has_a_description_that_rebuilds_it(name, data):
    space = tuning_space(name, "pubmed")
    options = {d.name: data.draw(st.sampled_from(d.options)) for d in space.decisions}
    description = space.describe_options(list(options.values()))
    assert parse(description).description == description
    assert parse(description).model_dump(include=set(options)) == options


@pytest.mark.parametrize(
    ("description", "sizes"),
    [
        ("gcn", [9 * 16]),
        ("appnp", [9 * 64]),
        ("arma", [9 * 32, 9 * 32, 16 * 3, 16 * 3]),
        ("hgcn", [4 * 9 * 32, *[4 * 40 * 32] * 7, 4 * 32 * 3]),
        ("gcn,bias=true,decay_all=true", [9 * 16, 16, 16 * 3, 3]),
    ],
)
def test_what_the_l2_penalty_covers(description, sizes):
    assert [weight.numel() for weight in parse(description).build(9, 3).decayed_parameters()] == sizes


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("sage", "'sage' is no baseline"),
        ("", "its name and then"),
        ("gcn,16", "its name and then"),
        ("gcn,heads=2", "no setting 'heads'"),
        ("gat,hidden=12", "multiple of 8"),
        ("gat,heads=3", "multiple of 3"),
        ("gat,heads=0", "heads=0"),
        ("appnp,alpha=2", "alpha=2"),
        ("arma,lr=nan", "lr=nan"),
        ("hgcn,dropout=1", "dropout=1"),
    ],
)
def test_a_bad_description_names_the_cause(description, cause):
    with pytest.raises(InputError, match=cause):
        parse(description)


@each_baseline
def test_a_baseline_learns_and_repeats_its_result(name):
    data = load_dataset("synthetic:nodes=400,classes=3")
    task, recipe = data.task(make_split(data, "sup", 0)), parse(original(name, data.name), dropout=0.3)
    first, again = (fit(recipe, task, TrainSettings(epochs=40), seed=1).outcome for _ in range(2))
    assert first.val_acc > 0.6
    assert first.val_loss == again.val_loss
