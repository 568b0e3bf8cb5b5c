"""`graphnas-bench reproduce`."""

import math
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest
from helpers import TINY, command, run, run_json

from bench import cases, searches
from bench.experiments.catalogue import EXPERIMENTS
from bench.folder import logged_rows
from bench.methods import BASELINES
from bench.plan import make_plan
from bench.published import paper
from bench.reproduce import load_profile, profile_cases, profile_text
from bench.rows import Search
from bench.runner import Runner
from graphnas.data.splits import make_split
from graphnas.errors import InputError
from graphnas.search.clock import Clock
from graphnas.search.executor import Executor, WorkerDied
from graphnas.search.folder import claim
from graphnas.search.progress import open_meter

SMALL = f"""
[search]
children = 5
top_k = 2
repeats = 1
window = 2
finalist_epochs = 4

[tuning]
children = 2
top_k = 1
repeats = 0
finalist_epochs = 4

[table3]
datasets = ["{TINY}"]
splits = ["sup", "rand"]
methods = ["gcn", "graphnas-s", "graphnas"]
seeds = 4
epochs = 10
"""


@pytest.fixture
def profile(tmp_path):
    def write(text=SMALL):
        (tmp_path / "profile.toml").write_text(text)
        return str(tmp_path / "profile.toml")

    return write


def scores(folder):
    return sorted((r.cell, r.seed, r.architecture, r.val_acc, r.test_acc, r.hits) for r in logged_rows(folder))


def test_a_killed_run_ends_as_an_uninterrupted_one_does(profile, tmp_path):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    arguments = ["graphnas-bench", "reproduce", "--profile", profile(), "--out"]
    assert run_json(*arguments, whole, "--workers", 2)["rows_written"] == 24

    started = command(*arguments, killed, "--workers", 1)
    with subprocess.Popen(
        started, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as first:
        while first.poll() is None and len(logged_rows(killed)) < 3:
            time.sleep(0.005)
        os.killpg(first.pid, signal.SIGKILL)
    before = logged_rows(killed)
    assert 3 <= len(before) < 24
    with next(killed.glob("runs/*.jsonl")).open("a") as log:
        log.write('{"version":1,"experiment":"tab')

    assert run_json(*arguments, killed, "--workers", 1)["rows_written"] == 24 - len(before)
    assert logged_rows(killed)[: len(before)] == before
    assert scores(killed) == scores(whole)
    assert (killed / "tables" / "table3.csv").read_text() == (whole / "tables" / "table3.csv").read_text()


def test_a_folder_in_use_is_refused(profile, tmp_path):
    with claim(tmp_path / "out", {}):
        second = run("graphnas-bench", "reproduce", "--profile", profile(), "--out", tmp_path / "out")
    assert second.returncode == 2
    assert "in use by another run" in second.stderr


def test_a_dry_run_prints_the_plan_and_writes_nothing(profile, tmp_path):
    summary = run_json("graphnas-bench", "reproduce", "--profile", profile(), "--out", tmp_path / "out", "--dry-run")
    assert [(part["part"], part["to_do"]) for part in summary["plan"]] == [("searches", 3), ("table3", 24)]
    assert summary["estimate"]["seconds"] > 0
    assert not (tmp_path / "out").exists()


def test_the_time_limit_leaves_the_rest_for_later(profile, tmp_path):
    limited = profile("minutes = 0.0001\n" + SMALL)
    summary = run_json("graphnas-bench", "reproduce", "--profile", limited, "--out", tmp_path / "out", "--workers", 1)
    assert (summary["rows_written"], summary["rows_left"]) == (0, 24)


@pytest.mark.parametrize("name", ["smoke", "recorded", "paper"])
def test_the_full_profiles_hold_every_experiment(name):
    assert {case.experiment for case in profile_cases(load_profile(name))} == set(EXPERIMENTS)


def test_the_paper_profile_has_the_papers_budget():
    table = profile_cases(load_profile("paper"), ["table3"])
    assert {(c.data, c.split, c.method) for c in table} >= {
        (data, split, method) for data in paper().datasets for split in paper().splits for method in paper().methods
    }
    budgets = {
        (c.model.children, c.model.top_k, c.model.repeats, len(c.seeds)) for c in table if c.method == "graphnas"
    }
    assert budgets == {(2000, 5, 20, 100)}


def test_quick_finds_its_winners_recorded_and_uses_fresh_seeds():
    quick = profile_cases(load_profile("quick"))
    looked_up = {case.model for case in quick if isinstance(case.model, Search) and case.model.recorded}
    assert len(looked_up) >= 48
    for search in looked_up:
        winner = searches.recorded(search)
        assert winner.search.recorded
        assert (cases.parse(winner.architecture).tokens()[0] == search.method) == (search.method in BASELINES)
    used = {seed for case in profile_cases(load_profile("recorded")) for seed in case.seeds}
    assert not used & {seed for case in quick for seed in case.seeds}


def test_transfer_uses_table_3s_winners_whatever_its_own_budget():
    chosen = profile_cases(load_profile("recorded"))
    moved = {case.model for case in chosen if case.variant.startswith("from ")}
    assert moved
    assert moved <= {case.model for case in chosen if case.experiment == "table3"}


def test_no_test_node_helped_to_choose_its_model():
    for case in profile_cases(load_profile("smoke")):
        if isinstance(case.model, Search) and case.model.dataset == case.data:
            chose = cases.task(case.data, case.model.split, case.model.seed).val.nodes
            assert not any(np.isin(make_split(case.load(), case.split, seed).test, chose).any() for seed in case.seeds)


def test_exceptions_apply_where_all_their_words_do(profile):
    exceptions = '[table3.where]\nrand = {seeds = 1}\n"GCN rand" = {seeds = 0}\n[search.where.graphnas-s]\nchildren = 9'
    found = {
        (c.split, c.method): (len(c.seeds), c.model.children)
        for c in profile_cases(load_profile(profile(SMALL + exceptions)))
    }
    assert found == {
        ("sup", "gcn"): (4, 2),
        ("sup", "graphnas-s"): (4, 9),
        ("sup", "graphnas"): (4, 5),
        ("rand", "graphnas-s"): (1, 9),
        ("rand", "graphnas"): (1, 5),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[table3", "not valid TOML"),
        ("", "nothing to run"),
        (SMALL.replace("[table3]", "[table4]"), "'table4' is not one of"),
        (SMALL.replace("seeds", "seds"), r"table3\.seeds: Field required; seds"),
        (SMALL.replace('"gcn"', '"gnc"'), "'gnc' is not one of"),
        (SMALL.replace('"rand"', '"full"'), "no split called 'full'"),
        (SMALL.replace("children = 5", "children = 0"), r"search\.children"),
        (SMALL.replace("children = 5", "recorded = true"), "No graphnas-s winner is recorded"),
        (SMALL + "[table3.where.cor]\nseeds = 1", "'cor' is no experiment"),
        (SMALL + "[table3.where.cora]\nseeds = -1", "seeds"),
    ],
    ids=range(10),
)
def test_a_bad_profile_names_its_fault(profile, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        make_plan(profile_cases(load_profile(profile(text))), tmp_path)


def test_a_copied_profile_is_the_same_profile(profile):
    assert load_profile(profile("\ufeff" + profile_text("Quick").replace("\n", "\r\n"))) == load_profile("quick")


def test_every_published_winner_is_a_valid_description():
    descriptions = [
        text for splits in paper().winners.values() for winners in splits.values() for text in winners.values()
    ]
    assert len({cases.parse(text).description for text in descriptions}) == 18


def test_the_audit_watches_a_training_without_changing_it():
    audited = next(case for case in profile_cases(load_profile("smoke"), ["audit"]) if not case.variant)
    audited = replace(audited, data=TINY)
    watched = audited.measure(audited.load(), audited.model, 0)
    plain = cases.Case(**vars(audited)).measure(audited.load(), audited.model, 0)
    assert (watched["val_loss"], watched["hits"]) == (plain["val_loss"], plain["hits"])
    assert watched["figures"]["released_rule"] >= watched["test_acc"]


class InProcess(Executor):
    """Runs jobs at once in the caller's thread, and reports no workers until it has had one, as a new cluster does."""

    def __init__(self):
        self.threads, self.lock = set(), threading.Lock()

    @property
    def workers(self):
        return 8 if self.threads else 0

    def submit(self, function, *args, priority=0.0, memory=0):
        future = Future()
        with self.lock:
            self.threads.add(threading.current_thread())
            try:
                future.set_result(self.result(function, *args))
            except WorkerDied as error:
                future.set_exception(error)
        return future

    def result(self, function, *args):
        if threading.current_thread() is threading.main_thread() and args[-1] == 2:
            raise WorkerDied
        return function(*args)

    def close(self):
        pass


def test_searches_overlap_once_workers_join_and_a_dead_worker_costs_one_row(profile, tmp_path):
    chosen, executor = profile_cases(load_profile(profile())), InProcess()
    with open_meter(Clock(time.time(), None), False) as meter:
        Runner(make_plan(chosen, tmp_path), executor, "cpu", meter).run(math.inf)
    assert len(executor.threads - {threading.main_thread()}) > 1
    assert {(row.seed, row.status) for row in logged_rows(tmp_path)} == {
        (0, "ok"),
        (1, "ok"),
        (2, "worker_died"),
        (3, "ok"),
    }
    assert make_plan(chosen, tmp_path).rows_left == 6


def test_a_search_that_fails_costs_only_its_own_entries(profile, tmp_path):
    chosen, executor = profile_cases(load_profile(profile())), InProcess()
    plan = make_plan(chosen, tmp_path)
    broken = searches.folder(next(search for search in plan.searches if search.method == "gcn"), tmp_path)
    with (
        claim(broken, {}),
        open_meter(Clock(time.time(), None), False) as meter,
        pytest.raises(InputError, match=r"The gcn search on .* failed: .* in use"),
    ):
        Runner(plan, executor, "cpu", meter).run(math.inf)
    assert {row.method for row in logged_rows(tmp_path)} == {"graphnas-s", "graphnas"}


def test_only_a_finished_search_can_be_used_on_another_device(profile, tmp_path):
    search = profile_cases(load_profile(profile()))[0].model
    winner, _ = searches.run(search, tmp_path, InProcess(), "cpu")
    settings = searches.folder(search, tmp_path) / "settings.json"
    settings.write_text(settings.read_text().replace('"cpu"', '"cuda"'))
    assert searches.run(search, tmp_path, InProcess(), "cpu")[0] == winner

    settings.with_name("result.json").unlink()
    with pytest.raises(InputError, match="device was cuda, is now cpu"):
        searches.run(search, tmp_path, InProcess(), "cpu")
