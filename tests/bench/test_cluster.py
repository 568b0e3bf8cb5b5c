from pathlib import Path

import pytest
from helpers import run_json

from bench.folder import read_rows
from bench.forecast import Job, estimate_profile, makespan, search_jobs
from bench.rows import Search

PROFILE = """
[search]
children = {children}
top_k = 1
repeats = 1
window = 2
finalist_epochs = {epochs}

[table3]
datasets = ["synthetic"]
splits = ["semi"]
methods = ["graphnas-s"]
seeds = 2
epochs = 5
"""


def profile(folder, children=4, epochs=5):
    path = folder / f"{children}-{epochs}.toml"
    path.write_text(PROFILE.format(children=children, epochs=epochs))
    return str(path)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    run_json("graphnas-bench", "reproduce", "--profile", profile(folder), "--out", folder, "--workers", 1)
    return folder


def test_reproduce_gives_the_same_rows_on_a_scheduler(local, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        flags = ["--profile", profile(tmp_path), "--out", tmp_path, "--scheduler", cluster.scheduler_address]
        run_json("graphnas-bench", "reproduce", *flags)
        assert cluster.scheduler.n_tasks
    here, there = ({(r.seed, r.architecture, r.val_acc, r.hits) for r in read_rows(f)} for f in (local, tmp_path))
    assert len(here) == 2
    assert here == there


def test_compose_publishes_on_loopback_alone():
    yaml = pytest.importorskip("yaml", reason="comes with the cluster extra")
    services = yaml.safe_load((Path(__file__).parents[2] / "docker" / "compose.yaml").read_text())["services"]
    assert [port for service in services.values() for port in service.get("ports", ())] == ["127.0.0.1:8786:8786"]


def search(method, seconds=(1.0,)):
    budget = {"children": 40, "window": 4, "top_k": 2, "repeats": 3}
    return search_jobs(Search(method=method, dataset="cora", split="semi", seed=0, **budget), seconds)


@pytest.mark.parametrize(
    ("chains", "cores", "seconds"),
    [
        ([search("graphnas")], 1, 46),
        ([search("graphnas")], 256, 40 / 4 + 1),
        ([search("graphnas-r")], 256, 2),
        ([search("gcn")] * 8, 256, 40 / 4 + 1),
        ([search("graphnas", [9, 1, 1, 1])], 256, 9 * 10 + 9),
        ([[Job(1)] * 10], 4, 3),
    ],
)
def test_the_window_limits_a_search_that_learns_and_searches_overlap(chains, cores, seconds):
    assert makespan(chains, cores) == seconds


def test_a_forecast_scales_the_recorded_trials(local, tmp_path):
    short, long = (estimate_profile(local, profile(tmp_path, 4000, epochs), [1, 64]) for epochs in (5, 50))
    assert short["recorded"] == 1
    assert long["core_seconds"] / short["core_seconds"] == pytest.approx(10, rel=0.05)
    alone, together = (estimate["seconds"] for estimate in short["estimates"])
    assert alone == pytest.approx(short["core_seconds"])
    assert 1 < alone / together < 2.01
