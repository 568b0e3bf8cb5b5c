"""The gate's timings. pytest-benchmark times the engine, and between its rounds the peer takes a turn."""

from itertools import islice

import pytest
import torch
from pytest_benchmark.fixture import BenchmarkFixture

from bench import cases, provenance
from bench.gate.fixed_set import GENERATED, TIMED
from bench.gate.laps import Laps, lap_log
from bench.peer.model import train
from graphnas.training.loop import fit
from graphnas.training.process import tune_process
from graphnas.training.settings import TrainSettings

SPLIT = "sup"
TURNS = 12
EPOCHS, PEER_EPOCHS = 10, 3
"""In one turn, which then lasts about as long on either side."""


@pytest.mark.parametrize("name", TIMED)
def test_training(name: str, benchmark: BenchmarkFixture, pytestconfig: pytest.Config) -> None:
    tune_process(1)
    recipe, task = cases.parse(TIMED[name]), cases.task(GENERATED, SPLIT)
    peer, peer_seconds = train(recipe, task, "expert", torch.device("cpu")), []

    def peers_turn() -> None:
        peer_seconds.append(sum(epoch.seconds for epoch in islice(peer, PEER_EPOCHS)) / PEER_EPOCHS)

    def our_turn() -> str:
        return fit(recipe, task, TrainSettings(epochs=EPOCHS, patience=0), seed=0).outcome.status

    assert benchmark.pedantic(our_turn, setup=peers_turn, rounds=TURNS, warmup_rounds=1) == "ok"
    laps = Laps(
        name=name,
        dataset=GENERATED,
        split=SPLIT,
        architecture=TIMED[name],
        seconds=list(zip([turn / EPOCHS for turn in benchmark.stats["data"]], peer_seconds[1:], strict=True)),
        machine=provenance.machine("cpu")["machine"],
        code=provenance.code(),
    )
    lap_log(pytestconfig.option.laps).append(laps)
