"""The training loop, in full batches and in sampled ones."""

import pytest
import torch
import torch.nn.functional as F
from helpers import GAT, GCN

from graphnas.data.load import load_dataset
from graphnas.spaces.descriptions import parse
from graphnas.training import loop
from graphnas.training.loop import fit
from graphnas.training.scoring import logits, train_and_test
from graphnas.training.settings import TrainSettings

DATA = load_dataset("synthetic")
TASK = DATA.task(DATA.own_split)
OVERFITS = parse(GCN, lr=0.2, dropout=0, weight_decay=0)
both_ways = pytest.mark.parametrize("way", [{}, {"estimator": "cvd", "batch_size": 50}], ids=["exact", "sampled"])


def watched(recipe, seed=0, **settings):
    epochs = []
    return fit(recipe, TASK, TrainSettings(**settings), seed, observer=lambda epoch, _: epochs.append(epoch)), epochs


@both_ways
def test_patience_counts_from_the_lowest_validation_loss(way):
    fitted, epochs = watched(OVERFITS, epochs=200, patience=4, **way)
    best = min(epochs, key=lambda epoch: epoch.val_loss)
    assert (fitted.outcome.best_epoch, fitted.outcome.val_acc) == (best.index, best.val_acc)
    assert fitted.outcome.epochs == len(epochs) == best.index + 4 < 200


@both_ways
def test_the_network_has_the_weights_of_the_best_epoch(way):
    fitted, epochs = watched(OVERFITS, epochs=40, patience=0, **way)
    loss = F.cross_entropy(
        logits(fitted.network, TASK.graph, TASK.val.nodes, TrainSettings()), torch.tensor(TASK.val.labels)
    )
    assert len(epochs) == 40
    assert loss.item() == pytest.approx(min(epoch.val_loss for epoch in epochs))
    assert loss.item() < 0.9 * epochs[-1].val_loss


def test_an_observer_can_end_the_training():
    outcome = fit(OVERFITS, TASK, TrainSettings(), 0, observer=lambda epoch, _: epoch.index == 3).outcome
    assert (outcome.status, outcome.epochs) == ("ok", 3)


@both_ways
def test_divergence_is_a_status_with_no_score(way):
    fitted, _ = watched(parse(GCN, lr=1e30), epochs=20, **way)
    assert (fitted.outcome.status, fitted.outcome.val_acc, fitted.network) == ("diverged", None, None)


def test_a_model_over_the_memory_limit_is_refused_before_it_is_built():
    huge = parse("first_order,gcn,sum,concat,256,65536,relu,first_order,gat,sum,concat,256,65536,relu," + GCN)
    assert watched(huge)[0].outcome.status == "out_of_memory"


def test_a_failed_allocation_is_a_status_and_other_errors_are_not(monkeypatch):
    monkeypatch.setattr(loop.Trainer, "train", lambda _: torch.empty(2**50))
    assert watched(OVERFITS)[0].outcome.status == "out_of_memory"
    monkeypatch.setattr(loop.Trainer, "train", lambda _: torch.ones(2) @ torch.ones(3))
    with pytest.raises(RuntimeError):
        watched(OVERFITS)


@pytest.mark.parametrize("estimator", ["exact", "ns", "is", "cv", "cvd"])
def test_the_seed_alone_decides_and_the_global_generator_is_untouched(estimator):
    def losses(seed, global_seed):
        state = torch.manual_seed(global_seed).get_state()
        epochs = watched(parse(GCN), seed, epochs=3, estimator=estimator)[1]
        assert torch.equal(torch.get_rng_state(), state)
        return [(epoch.train_loss, epoch.val_loss) for epoch in epochs]

    assert losses(2**32 - 1, global_seed=1) == losses(2**32 - 1, global_seed=2) != losses(0, global_seed=1)


def test_an_epoch_holds_each_training_node_once_with_its_label():
    settings = TrainSettings(estimator="ns", batch_size=32)
    plan = loop.cost.estimate(OVERFITS, TASK, settings).plan
    batches = list(loop.Trainer(OVERFITS, TASK, loop.ops.Placement(), plan).feed.epoch())
    nodes = [batch.field.nodes[: batch.field.size(0)] for batch, _ in batches]
    assert sorted(node for part in nodes for node in part) == sorted(TASK.train.nodes)
    assert max(map(len, nodes)) <= 32
    assert all(DATA.labels[part].tolist() == labels.tolist() for part, (_, labels) in zip(nodes, batches, strict=True))


@pytest.mark.parametrize(
    ("description", "estimator"),
    [
        *((GCN, name) for name in ("exact", "ns", "is", "cv", "cvd")),
        (GAT, "cvd"),
        ("extended,layer=gcn,norm=batch,hidden=16", "cvd"),
        ("extended,layer=gcn,depth=1,diffusion=mean,diffuse=hidden,hops=1,consistency=0.5,hidden=16", "cvd"),
        ("extended,diffusion=mean,hops=2,consistency=0.5,draws=3,hidden=16", "cv"),
    ],
)
def test_mini_batches_learn(description, estimator):
    recipe, test = parse(description, lr=0.03, dropout=0.1), DATA.labelled(DATA.own_split.test)
    exact = train_and_test(recipe, TASK, test, TrainSettings(epochs=40), 0)
    sampled = train_and_test(recipe, TASK, test, TrainSettings(epochs=20, estimator=estimator, batch_size=50), 0)
    assert sampled.test_acc > max(exact.test_acc - 0.12, 0.5)  # chance is 0.2
