import threading
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from types import SimpleNamespace

import pytest
from toys import Threads, ToyObjective, ToySpace

from graphnas.errors import InputError
from graphnas.search.driver import run_search
from graphnas.search.executor import WorkerDied
from graphnas.search.records import Logs, read_trials
from graphnas.search.settings import SearchSettings
from graphnas.training.settings import TrainSettings

LONG = ToyObjective(settings=TrainSettings(epochs=80))


def search(folder, workers=1, objective=None, space=None, **settings):
    """The result and the trials, without their times, and the number of trainings that it took."""
    settings = SearchSettings(**{"strategy": "evolution", "window": 4, **settings})
    with Threads(workers) as executor:
        result = run_search(space or ToySpace(), objective or ToyObjective(), settings, folder, executor)
    trials = [trial.model_copy(update={"elapsed": 0}) for trial in read_trials(folder)]
    return (result.model_copy(update={"seconds": 0, "samples": None, "budget": None}), trials), executor.submitted


@pytest.mark.parametrize("strategy", ["random", "reinforce", "tpe", "evolution", "surrogate"])
def test_workers_interruptions_and_extensions_change_nothing(tmp_path, strategy):
    whole, _ = search(tmp_path / "whole", strategy=strategy, samples=30)
    search(tmp_path / "parts", workers=3, strategy=strategy, samples=20)
    log = tmp_path / "parts" / "trials.jsonl"
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 3 // 4])
    assert search(tmp_path / "parts", workers=4, strategy=strategy, samples=30)[0] == whole
    assert search(tmp_path / "parts", strategy=strategy, samples=30) == (whole, 0)


def test_the_winner_has_the_best_mean_among_distinct_finalists(tmp_path):
    (result, trials), _ = search(tmp_path, space=ToySpace((6, 2)), strategy="random", samples=40, top_k=3, repeats=4)
    ranked = sorted((trial for trial in trials if trial.status == "ok"), key=lambda trial: -trial.val_score)
    runs = Logs(tmp_path).finalists.read()
    means = {
        architecture: fmean(run.val_acc for run in runs if run.architecture == architecture)
        for architecture in list(dict.fromkeys(trial.architecture for trial in ranked))[:3]
    }
    assert len(runs) == 12
    assert means[result.architecture] == pytest.approx(result.val_acc) == max(means.values())
    assert result.failed == sum(trial.architecture.startswith("f") for trial in trials) > 0
    assert min(run.seed for run in [*runs, *trials]) >= 2**31


def test_retraining_resumes_where_it_stopped(tmp_path):
    whole, _ = search(tmp_path, samples=10, top_k=2, repeats=3)
    log = tmp_path / "finalists.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:2]))
    assert search(tmp_path, samples=10, top_k=2, repeats=3) == (whole, 4)


def test_a_long_search_gets_the_papers_finals(tmp_path):
    (result, _), _ = search(tmp_path, strategy="random", samples=400)
    assert (result.top_k, result.repeats, result.seeds) == (5, 20, 10)


def test_shortened_children_leave_finalists_their_full_training(tmp_path):
    (_, trials), _ = search(tmp_path, samples=6, child_epochs=2, top_k=2)
    assert max(trial.epochs for trial in trials) == 2
    assert {run.epochs for run in Logs(tmp_path).finalists.read()} == {8}


def test_halving_stops_poor_children_but_spares_the_portfolio(tmp_path):
    space = ToySpace(portfolio=(*((2, 2, 2, n) for n in (0, 2, 3, 4, 5)), *((2, 2, 0, n) for n in (0, 2, 3)), (1,) * 4))
    (_, trials), _ = search(tmp_path / "on", objective=LONG, space=space, samples=25, window=1)
    assert [trial.epochs for trial in trials[:9]] == [80] * 9
    assert {trial.epochs for trial in trials if trial.halved} <= {10, 20, 40}
    assert sum(trial.halved for trial in trials) >= 5
    (_, trials), _ = search(tmp_path / "off", objective=LONG, space=space, samples=25, thrifty=False)
    assert not any(trial.halved for trial in trials)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed was 0, is now 1"),
        ({"strategy": "random"}, "strategy was evolution"),
        ({"objective": LONG}, "epochs was None, is now 80"),
        ({"objective": ToyObjective(SimpleNamespace(fingerprint="other"))}, "data and split"),
        ({"space": ToySpace((6, 6, 6, 5))}, "space was"),
        ({"samples": 3}, "cannot be lowered"),
    ],
)
def test_another_search_on_the_same_folder_is_refused(tmp_path, change, named):
    search(tmp_path, samples=5)
    before = (tmp_path / "trials.jsonl").read_bytes()
    with pytest.raises(InputError, match=named):
        search(tmp_path, **{"samples": 5, **change})
    assert (tmp_path / "trials.jsonl").read_bytes() == before


def test_a_search_whose_children_all_fail_says_how(tmp_path):
    class Fatal(ToyObjective):
        def train(self, description, seed, observer=None):
            raise WorkerDied

    with pytest.raises(InputError, match=r"all 4 children failed \(4 worker_died\)"):
        search(tmp_path, objective=Fatal(), samples=4)


def test_a_budgeted_search_is_replayed_by_its_count_and_extended_by_a_larger_budget(tmp_path):
    paced = ToyObjective(pause=0.001)
    (result, trials), _ = search(tmp_path / "timed", workers=2, objective=paced, budget=1)
    decided = result.model_dump(include={"top_k", "repeats", "cuts"})
    assert search(tmp_path / "replay", objective=paced, samples=result.trials, **decided)[0] == (result, trials)
    assert search(tmp_path / "timed", objective=paced, budget=1) == ((result, trials), 0)
    (_, longer), _ = search(tmp_path / "timed", workers=2, objective=paced, budget=2.5)
    assert len(longer) > len(trials)
    assert longer[: len(trials)] == trials


def test_a_child_too_slow_for_the_budget_is_cut_short_and_the_cut_replays(tmp_path):
    endless = ToyObjective(settings=TrainSettings(epochs=10**6), pause=0.01)
    (result, trials), _ = search(tmp_path / "timed", objective=endless, space=ToySpace((3, 3)), budget=1)
    assert result.cuts == {0: trials[0].epochs} == {0: result.cut_at}
    replay = search(tmp_path / "replay", objective=endless, space=ToySpace((3, 3)), samples=1, cuts=result.cuts)
    assert replay[0] == (result, trials)


def test_children_that_hang_are_given_up_when_the_budget_ends(tmp_path):
    settings = SearchSettings(strategy="random", budget=1.5, repeats=0)
    (_, quick), _ = search(tmp_path / "quick", strategy="random", samples=6, space=ToySpace((5, 5)))
    release = threading.Event()

    class Hanging(ToyObjective):
        def train(self, description, seed, observer=None):
            if seed in (quick[1].seed, quick[4].seed):
                release.wait()
            return super().train(description, seed, observer)

    with Threads(2) as executor:
        try:
            result = run_search(ToySpace((5, 5)), Hanging(), settings, tmp_path / "timed", executor)
        finally:
            release.set()
    assert [trial.status for trial in read_trials(tmp_path / "timed")] == ["ok", "out_of_time", "ok", "ok"]
    assert result.cuts == {1: 0}


def test_searches_overlap_on_one_executor(tmp_path):
    def overlapped(seed):
        settings = SearchSettings(strategy="reinforce", samples=12, window=4, seed=seed)
        return run_search(ToySpace(), ToyObjective(), settings, tmp_path / str(seed), executor).val_acc

    with Threads(3) as executor, ThreadPoolExecutor(2) as threads:
        together = list(threads.map(overlapped, range(2)))
    alone = [search(tmp_path / f"alone{n}", strategy="reinforce", samples=12, seed=n)[0][0].val_acc for n in range(2)]
    assert together == alone
