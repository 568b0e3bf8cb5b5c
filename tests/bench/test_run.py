"""`graphnas-bench run`."""

import re
import shlex
import sys
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from helpers import GCN, TINY, pyg_inputs, run, run_json

from bench import cases
from bench.chosen import chosen_cases
from bench.folder import read_rows, row_log
from bench.plan import make_plan
from bench.profile import Section
from bench.rows import unpack_hits
from graphnas.data.splits import make_split
from graphnas.errors import InputError

PAGE = (Path(__file__).parents[2] / "docs" / "own-method.md").read_text()
EXAMPLE, COMMAND = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)


def choose(*methods, items=(), split=None, samples=None, seeds=2, epochs=5, data=TINY, train_size=None):
    return chosen_cases(data, split, train_size, methods, items, samples, Section(seeds=seeds, epochs=epochs), 0)


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a module into the current folder, under a name that no other test has imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def write(source):
        (tmp_path / f"{tmp_path.name}.py").write_text(source)
        return f"{tmp_path.name}:make"

    return write


def test_the_documented_example_runs_as_printed(tmp_path):
    (tmp_path / "my_method.py").write_text(EXAMPLE)
    summary = run_json(*shlex.split(COMMAND), "--workers", 1, cwd=tmp_path)
    assert [(r["method"], r["seeds"]) for r in summary["results"]] == [("gcn", 3), ("my_method:make", 3)]
    assert all(result["mean"] > 0.4 and "--set hidden=32" in result["command"] for result in summary["results"])
    own = next(row for row in read_rows(tmp_path / "ranking") if row.method == "my_method:make")
    assert own.parameters == 2 * 300 * 32 + 32 + 2 * 32 * 5 + 5
    assert "my_method:make" in (tmp_path / "ranking" / "report.md").read_text()


def test_an_own_method_scores_what_a_plain_loop_scores(module):
    (case,) = choose(module(EXAMPLE), epochs=15)
    data, recipe = case.load(), case.recipe("")
    measured = case.measure(data, case.model, seed=3)

    torch.manual_seed(3)
    model, split = recipe.factory(8, 3), make_split(data, None, 3)
    inputs, y = pyg_inputs(data.graph, torch.float32), torch.from_numpy(data.labels)
    adam, epochs = torch.optim.Adam(model.parameters(), 0.005, weight_decay=5e-4), []
    for _ in range(15):
        adam.zero_grad()
        F.cross_entropy(model.train()(*inputs)[split.train], y[split.train]).backward()
        adam.step()
        out = model.eval()(*inputs)
        epochs.append((F.cross_entropy(out[split.val], y[split.val]).item(), (out.argmax(1) == y)[split.test].tolist()))
    loss, hits = min(epochs)
    assert measured["val_loss"] == pytest.approx(loss, rel=1e-4)
    assert unpack_hits(make_plan([case], Path("none")).entries[0].row(3, **measured)).tolist() == hits


def test_an_entrys_command_gives_its_score_again():
    (case,) = choose(GCN, split="rand", items=["lr=0.05"])
    scores = [case.measure(case.load(), case.model, seed)["test_acc"] for seed in (4, 5)]
    again = run_json(*shlex.split(case.command(case.model)), "--seed", 4, "--seeds", 2, "--workers", 1)
    assert again["test_acc"] == pytest.approx(sum(scores) / 2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def make(:", "SyntaxError"),
        ("other = 1", "has no attribute 'make'"),
        ("def make(f, c):\n    return 1 / 0", r"line 2\): ZeroDivisionError"),
        ("def make(f, c):\n    return 'net'", "must return a torch.nn.Module"),
        (EXAMPLE.replace("hidden, classes", "hidden, 2"), r"shape \(200, 3\), but gave shape \(200, 2\)"),
        (EXAMPLE.replace("(features, hidden)", "(-1, hidden)"), "lazy"),
    ],
    ids=range(6),
)
def test_a_faulty_method_is_refused_before_any_work(module, source, message):
    with pytest.raises(InputError, match=message):
        make_plan(choose(module(source)), Path("out"))


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("gnc", {}, "not a method"),
        ("gcn", {"items": ["lr"]}, "key=value"),
        ("gcn", {"items": ["width=3"]}, "no setting 'width'"),
        ("graphnas", {"items": ["lr=1"]}, "is searched"),
        ("gcn", {"split": "sup", "train_size": 9}, "cuts the rand split"),
    ],
)
def test_bad_choices_name_their_cause(method, options, message):
    with pytest.raises(InputError, match=message):
        choose(method, **options)


def store(out, chosen, **measured):
    for entry in make_plan(chosen, out).entries:
        for seed in entry.seeds:
            row_log(out, "run").append(entry.row(seed, **measured))


def test_a_worker_that_holds_an_older_method_refuses_the_newer(tmp_path, module):
    choose(own := module(EXAMPLE))
    older = sys.modules.pop(tmp_path.name)
    module(EXAMPLE + "# edited")
    (case,) = choose(own)
    sys.modules[tmp_path.name] = older
    with pytest.raises(InputError, match="restart the workers"):
        case.measure(case.load(), case.model, 0)


def test_a_folder_takes_more_seeds_and_methods_but_no_other_settings(tmp_path, module):
    own = module(EXAMPLE)
    store(tmp_path, choose("gcn", own))
    assert [entry.seeds for entry in make_plan(choose("GCN", "gcn", "gat", seeds=3), tmp_path).entries] == [
        [2],
        [0, 1, 2],
    ]
    module(EXAMPLE + "# edited")
    del sys.modules[tmp_path.name]  # as in a new process
    for chosen, message in (
        (choose("gcn", epochs=6), "epochs was 5, is now 6"),
        (choose("gcn", items=["lr=0.5"]), "is now gcn,lr=0.5"),
        (choose("gcn", samples=4), "search children was None, is now 4"),
        (choose(own), "the method's file was"),
    ):
        with pytest.raises(InputError, match=message):
            make_plan(chosen, tmp_path)


@pytest.mark.parametrize(("status", "left"), [("diverged", 0), ("worker_died", 2), ("out_of_memory", 2)])
def test_only_the_machines_faults_are_tried_again(tmp_path, status, left):
    store(tmp_path, choose("gcn"), status=status)
    assert make_plan(choose("gcn"), tmp_path).rows_left == left


def test_baselines_start_from_their_original_settings():
    (case,) = choose("gat", items=["weight-decay=0"])
    assert cases.parse(case.model).model_dump(include={"lr", "weight_decay"}) == {"lr": 0.005, "weight_decay": 0}


def test_a_folder_without_rows_is_a_plain_error(tmp_path):
    finished = run("graphnas-bench", "report", tmp_path / "none")
    assert (finished.returncode, finished.stderr.count("\n")) == (2, 1)
    assert "holds no result rows" in finished.stderr
    assert not (tmp_path / "none").exists()
