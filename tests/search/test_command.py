"""Real searches on the generated graph: through the command, its interruptions, and a cluster."""

import importlib
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
from helpers import command, run, run_json

from graphnas.data.load import load_dataset
from graphnas.data.splits import make_split
from graphnas.errors import InputError
from graphnas.search.executor import WorkerDied, open_executor
from graphnas.search.job import make_space, search_dataset
from graphnas.search.records import read_result, read_trials
from graphnas.search.settings import SearchSettings, parse_duration
from graphnas.training.settings import TrainSettings

SEARCH = {"strategy": "reinforce", "samples": 16, "window": 3, "top_k": 2, "repeats": 2}
FLAGS = [f"--{key.replace('_', '-')}={value}" for key, value in {**SEARCH, "space": "simple", "epochs": 8}.items()]


def search(folder, executor, dataset=None, settings=SEARCH, **options):
    split = make_split(load_dataset("synthetic"), None, 0)
    options = options or {"space": "simple"}
    dataset = dataset or load_dataset("synthetic")
    return search_dataset(
        dataset, split, folder, executor, SearchSettings(**settings), TrainSettings(epochs=8), **options
    )


def findings(folder):
    times = {"seconds", "seconds_per_epoch", "elapsed"}
    return read_result(folder).model_dump(exclude=times), [t.model_dump(exclude=times) for t in read_trials(folder)]


@pytest.fixture(scope="module")
def uninterrupted(two_workers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("uninterrupted")
    search(folder, two_workers)
    return findings(folder)


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def under_way(folder, *flags, **options):
    """The command, once it has logged a few trials. Nothing that it started may outlive it."""
    line = command("graphnas", "search", "synthetic", "--out", folder, *FLAGS, *flags)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True, **options) as process:
        try:
            until(lambda: process.poll() is not None or len(read_trials(folder)) >= 3)
            descendants = psutil.Process(process.pid).children(recursive=True)
            yield process
        finally:
            process.kill()
    until(lambda: all(map(is_gone, descendants)))


@pytest.mark.parametrize(("first", "second"), [(2, 1), (1, 2)])
def test_a_killed_search_continues_to_the_same_end(tmp_path, uninterrupted, first, second):
    folder, temporary = tmp_path / "out", tmp_path / "temporary"
    temporary.mkdir()
    with under_way(folder, "--workers", first, env={**os.environ, "TMPDIR": str(temporary)}) as process:
        process.kill()
    kept = read_trials(folder)
    assert read_result(folder) is None
    assert not [path for path in temporary.rglob("*") if path.is_file()]
    summary = run_json("graphnas", "search", "synthetic", "--out", folder, *FLAGS, "--workers", second)
    assert findings(folder) == uninterrupted
    assert all(trial in read_trials(folder) for trial in kept)
    assert all(summary[key] == uninterrupted[0][key] for key in ("architecture", "val_acc", "test_acc", "trials"))
    assert "test" not in (folder / "trials.jsonl").read_text()


def test_ctrl_c_leaves_no_worker_and_no_traceback(tmp_path):
    def heed_ctrl_c():  # a suite that runs in the background inherits SIGINT as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with under_way(tmp_path, "--workers=1", "--samples=100000", preexec_fn=heed_ctrl_c) as process:
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in errors


def test_scrambled_test_labels_change_no_trial_and_no_winner(tmp_path, two_workers, uninterrupted):
    dataset = load_dataset("synthetic")
    labels, test = dataset.labels.copy(), make_split(dataset, None, 0).test
    labels[test] = np.random.default_rng(0).permutation(labels[test])
    result = search(tmp_path, two_workers, replace(dataset, labels=labels))
    assert findings(tmp_path)[1] == uninterrupted[1]
    assert (result.architecture, result.val_acc) == (uninterrupted[0]["architecture"], uninterrupted[0]["val_acc"])
    assert result.test_acc < uninterrupted[0]["test_acc"] - 0.1


def test_growing_keeps_each_layers_winner(tmp_path, two_workers):
    result = search(tmp_path, two_workers, settings={"samples": 2}, layer_by_layer=True, shape={"layers": 3})
    layers = np.reshape(result.architecture.split(","), (3, 7))
    for depth in (1, 2):
        kept = np.array(read_result(tmp_path / f"layer-{depth}").architecture.split(",")[-7:])
        assert list(layers[depth - 1, [1, 2, 4, 6]]) == list(kept[[1, 2, 4, 6]])
    assert result.trials == 6
    assert json.loads((tmp_path / "result.json").read_text())["test_acc"] == result.test_acc > 0


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("90s", 90), (" 10 MIN", 600), ("1h30m", 5400), ("1.5 hours", 5400), (".5m", 30)]
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "soon", "-5m", "10ms", "1h30", "1,5h", "1:30", "1.2.3s", "9" * 60 + "x"])
def test_unclear_durations_are_refused(text):
    with pytest.raises(InputError, match="--budget"):
        parse_duration(text)


@pytest.mark.parametrize(("flag", "named"), [("--strategy=best", "surrogate"), ("--top-k=0", "--top-k 0")])
def test_bad_flags_exit_2_before_anything_is_written(tmp_path, flag, named):
    finished = run("graphnas", "search", "synthetic", "--out", tmp_path / "out", flag)
    assert finished.returncode == 2
    assert named in finished.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "shape", "named"),
    [
        ("micro", {}, "macro"),
        ("extended", {"layers": 3}, "layers .* --space macro or simple$"),
        ("macro", {"nodes": 3}, "nodes .* --space cell$"),
        ("macro", {"layers": 0}, "at least 1"),
    ],
)
def test_a_wrong_space_or_shape_is_named(name, shape, named):
    with pytest.raises(InputError, match=named):
        make_space(name, shape)


@pytest.fixture(scope="module")
def scheduler():
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_a_killed_driver_and_a_killed_worker_lose_nothing(scheduler, tmp_path, uninterrupted):
    with under_way(tmp_path, "--scheduler", scheduler) as process:
        process.kill()
    assert read_result(tmp_path) is None
    with open_executor(scheduler=scheduler) as executor:
        submit, fuse = executor.submit, tmp_path / "fuse"

        def die_once(function, *args):
            with suppress(FileExistsError):
                fuse.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*args)

        executor.submit = lambda *job, **options: submit(die_once, *job, **options)
        search(tmp_path, executor)
    assert fuse.exists()
    assert findings(tmp_path) == uninterrupted


def test_a_graph_reaches_each_worker_once_and_a_killer_fails_alone(scheduler):
    graph = load_dataset("synthetic").graph
    with open_executor(scheduler=scheduler) as executor:
        seen = {executor.submit(lambda g: (os.getpid(), id(g)), graph).result() for _ in range(6)}
        assert len(seen) == len(dict(seen))
        killer = executor.submit(lambda: os.kill(os.getpid(), signal.SIGKILL))
        neighbour = executor.submit(lambda g: g.num_nodes, graph)
        assert isinstance(killer.exception(), WorkerDied)
        assert neighbour.result() == graph.num_nodes


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(importlib.import_module("graphnas.search.cluster"), "CONNECT_SECONDS", 0.5)
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"cannot reach a Dask scheduler at tcp://127\.0\.0\.1"):
            open_executor(scheduler=f"tcp://127.0.0.1:{unlistening.getsockname()[1]}")
