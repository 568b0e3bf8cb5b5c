import subprocess
import sys
from importlib.metadata import version

import pytest
from helpers import GAT, GCN, command, run, run_json


def test_a_seed_fixes_the_result():
    first, again, other = (run_json("graphnas", "train", "synthetic", "--arch", GCN, "--seed", s) for s in (1, 1, 2))
    assert first["test_acc"] == again["test_acc"] > 0.5
    assert (first["val_acc"], first["test_acc"]) != (other["val_acc"], other["test_acc"])
    assert first["epochs"] == 300


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--device", "cuda:99"], "CUDA devices"), (["--lr", "1e30"], "diverged")]
)
def test_a_failure_is_one_plain_message(flags, cause):
    finished = run("graphnas", "train", "synthetic", "--arch", GCN, "--json", *flags)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert cause in finished.stderr
    assert "Traceback" not in finished.stderr


@pytest.mark.parametrize("name", ["graphnas", "graphnas-bench"])
def test_help_imports_nothing_slow(name):
    trace = subprocess.run(
        [sys.executable, "-X", "importtime", *command(name, "--help")], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in trace.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "numpy", "pandas", "pydantic", "rich"}


def test_the_version_is_the_installed_one():
    assert run("graphnas", "--version").stdout.split() == ["graphnas", version("graphnas")]


def test_one_seed_prints_no_deviation():
    printed = run("graphnas", "train", "synthetic", "--arch", GCN, "--epochs", 2).stdout
    assert "test_acc" in printed
    assert "deviation" not in printed


@pytest.mark.usefixtures("real_data")
def test_gat_reaches_its_published_accuracy_on_cora():
    assert run_json("graphnas", "train", "cora", "--arch", GAT, "--seeds", 10)["test_acc"] >= 0.82


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's unit")
@pytest.mark.usefixtures("real_data")
def test_the_widest_child_trains_on_cora_in_under_2_gb():
    widest = "first_order,gene-linear,max,concat,16,512,tanh,first_order,gene-linear,max,avg,16,512,tanh"
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    train = command("graphnas", "train", "cora", "--arch", widest, "--epochs", 3)
    assert int(subprocess.check_output([sys.executable, "-c", watcher, *train]).split()[-1]) * 1024 < 2e9
