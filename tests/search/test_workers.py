"""Jobs are lambdas or local functions, which travel by value."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import wait

import numpy as np
import pytest
import torch
from helpers import random_graph

from graphnas.errors import InputError
from graphnas.search.executor import WorkerDied


@pytest.mark.parametrize("sparse", [False, True])
def test_a_graph_arrives_once_whole_and_writable(two_workers, sparse):
    graph = random_graph(sparse=sparse)

    def look(nested):
        graph = nested["graph"]
        values = graph.features.data if sparse else graph.features
        return os.getpid(), id(graph), values.flags.writeable and not values.flags.owndata, graph

    seen = [future.result() for future in [two_workers.submit(look, {"graph": graph}) for _ in range(6)]]
    assert len({(pid, identity) for pid, identity, *_ in seen}) == len({pid for pid, *_ in seen})
    assert all(is_mapped for *_, is_mapped, _ in seen)
    copy = seen[0][-1]
    np.testing.assert_array_equal(
        copy.adjacency @ copy.features @ np.ones(9), graph.adjacency @ graph.features @ np.ones(9)
    )


def test_workers_have_one_thread_and_errors_come_back(two_workers):
    def refuse():
        raise InputError("no good")

    assert two_workers.submit(lambda: torch.get_num_threads()).result() == 1
    with pytest.raises(InputError, match="no good"):
        two_workers.submit(refuse).result()


def test_a_big_job_runs_alone_and_the_highest_priority_first(two_workers, tmp_path):
    def span():
        start = time.time()
        time.sleep(0.05)
        return start, time.time()

    def hold():
        while not (tmp_path / "go").exists():
            time.sleep(0.01)

    two_workers.submit(hold, priority=9, memory=2**60)
    futures = [two_workers.submit(span, priority=priority, memory=2**60) for priority in (1, 3, 2)]
    (tmp_path / "go").touch()
    last, first, second = (future.result() for future in futures)
    assert first[1] <= second[0] < second[1] <= last[0]


def test_a_death_is_charged_to_its_own_job_after_one_retry(two_workers, tmp_path):
    def die():
        with (tmp_path / "attempts").open("a") as file:
            file.write("x")
        os.kill(os.getpid(), signal.SIGKILL)

    neighbours = [two_workers.submit(lambda n=n: time.sleep(0.1) or n) for n in range(3)]
    killer = two_workers.submit(die, priority=1)
    assert isinstance(killer.exception(), WorkerDied)
    assert (tmp_path / "attempts").read_text() == "xx"
    assert [future.result() for future in neighbours] == [0, 1, 2]


def test_cancelling_stops_a_running_job(two_workers, tmp_path):
    endless = two_workers.submit(lambda: (tmp_path / "began").touch() or time.sleep(600), memory=2**60)
    while not (tmp_path / "began").exists():
        time.sleep(0.01)
    assert endless.cancel()
    assert wait([endless], 0).done
    assert two_workers.submit(lambda: 7).result(60) == 7


def test_a_script_needs_no_main_guard_and_keeps_its_state(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import os, random, numpy as np
from graphnas.search.executor import open_executor
def state():
    return dict(os.environ), random.getstate(), np.random.get_state()[1].tolist()
before = state()
with open_executor(1) as executor:
    print(executor.submit(lambda: 6 * 7).result(), state() == before)
""")
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (finished.stdout, finished.stderr) == ("42 True\n", "")
