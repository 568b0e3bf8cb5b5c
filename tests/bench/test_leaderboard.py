import shutil

import pytest
from helpers import run, run_json

from bench.cells import Cell
from bench.folder import row_log
from bench.leaderboard.boards import boards
from bench.rows import Protocol

RERUN_GCN = "graphnas-bench run cora --method gcn --out out/rerun-bcaf2b0996 --seed 0 --seeds 5"
HOSTILE = '<script>document.title = "run"</script>'


def places(rows):
    return [{entry.name: entry.place for entry in board.entries} for board in boards(rows)]


@pytest.mark.parametrize("split", ["semi", "rand"])
def test_close_entries_tie_and_thin_ones_are_not_ranked(simulated, split):
    accuracies = {"gcn": 0.7, "gat": 0.85, "appnp": 0.852}
    rows = [row for method, accuracy in accuracies.items() for row in simulated(method, accuracy, split=split)]
    lucky = simulated("arma", 0.99, seeds=2, split=split)
    fragile = simulated("hgcn", 0.99, split=split)
    fragile[0] = fragile[0].model_copy(update={"status": "diverged", "test_acc": None})
    assert places(rows + lucky + fragile) == [
        {"GAT": "1–2 tie", "APPNP": "1–2 tie", "GCN": "3", "ARMA": "–", "H-GCN": "–"}
    ]


def test_entries_on_other_random_splits_are_still_ranked(simulated):
    later = simulated("gat", 0.9, seeds=10, split="rand")[5:]
    assert places(simulated("gcn", 0.7, split="rand") + later) == [{"GAT": "1", "GCN": "2"}]


def test_other_protocols_are_ranked_apart_and_the_audit_not_at_all(simulated):
    short = [row for method in ("gcn", "gat") for row in simulated(method, protocol=Protocol(epochs=5))]
    found = places(simulated("gcn") + short + simulated("graphnas", experiment="audit"))
    assert sorted(map(sorted, found)) == [["GAT", "GCN"], ["GCN"]]


def test_each_setup_that_was_run_is_an_entry_with_a_name_of_its_own(simulated):
    wide = simulated("gcn", 0.9, experiment="run", architecture="gcn,hidden=64", seeds=6)
    narrow = simulated("gcn", 0.5, experiment="run", architecture="gcn,hidden=2")
    shallow, deep = (simulated("gcn", 0.7, children=children) for children in (3, 20))
    assert places(wide + narrow + shallow + deep) == [{"GCN (run 1)": "1", "GCN": "2", "GCN (run 2)": "3"}]


def test_seeds_that_were_added_on_another_machine_count_but_are_not_timed(simulated):
    begun = simulated("gcn", seeds=2, seconds=60, machine="a CPU")
    (board,) = boards(simulated("gcn", seeds=5, seconds=1, machine="a GPU")[2:] + begun)
    (entry,) = board.entries
    assert (len(entry.cell.rows), entry.costs["training"]) == (5, 60)
    assert board.terms.endswith("Timed on a CPU.")


def test_rows_with_nothing_to_rank_are_refused(simulated, tmp_path):
    row_log(tmp_path, "audit").append(simulated(experiment="audit")[0])
    finished = run("graphnas-bench", "leaderboard", tmp_path)
    assert finished.returncode == 2
    assert "nothing to rank" in finished.stderr


@pytest.fixture(scope="module")
def folder(simulated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    rows = [
        *simulated("gcn", 0.7, parameters=900, seconds=0.5, command="graphnas-bench run cora --method gcn"),
        *simulated("graphnas", 0.9, parameters=10_000, seconds=40, children=50, search_seconds=9000, command="a" * 200),
        *simulated(HOSTILE, 0.8, experiment="run", command=f"graphnas-bench run cora --method '{HOSTILE}'"),
        *simulated("gcn", split="sup"),
        *simulated("gcn", dataset=f'">{HOSTILE}', split="sup"),
    ]
    for row in rows:
        row_log(folder, row.experiment).append(row)
    assert run_json("graphnas-bench", "leaderboard", folder)["boards"] == 3
    return folder


def test_two_setups_of_a_method_are_rerun_into_different_folders(simulated):
    commands = [f"graphnas-bench run cora --method gcn --set hidden={width}" for width in (8, 16)]
    words = [Cell.of(simulated("gcn", command=command)).command.split() for command in commands]
    assert len({command[command.index("--out") + 1] for command in words}) == 2


def test_the_markdown_twin_has_the_figures_and_keeps_names_as_text(folder):
    lines = (folder / "leaderboard.md").read_text("utf-8").splitlines()
    assert next(line for line in lines if line.startswith("| 1 |")).endswith("| 83.7 | 10,000 | 40 s | 2.5 h |")
    assert f"    {RERUN_GCN}" in lines
    assert not [line for line in lines if "<script" in line.replace(r"\<", "") and not line.startswith("    ")]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=[1400, 320], ids=["desktop", "phone"])
def page(browser, folder, request):
    """Offline. It must load nothing but itself, and raise no error."""
    with browser.new_context(offline=True, viewport={"width": request.param, "height": 800}) as context:
        page, events, address = context.new_page(), [], (folder / "leaderboard.html").as_uri()
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error))
        page.goto(address)
        yield page
        assert events == [address]


def methods(page):
    return [text.split(" ", 1)[1] for text in page.locator("section:visible th[scope=row]").all_inner_texts()]


def test_the_page_fits_and_keeps_names_as_text(page):
    for summary in page.locator("summary").all():
        summary.click()
    assert page.title() == "graphnas leaderboard"
    assert methods(page)[:3] == ["GraphNAS", HOSTILE, "GCN"]
    assert HOSTILE in page.locator("code").nth(1).inner_text()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    best, worst = (page.locator("section figure:visible circle").nth(n).bounding_box() for n in (2, 0))
    assert best["y"] < worst["y"]
    assert best["x"] > worst["x"]


def test_the_keyboard_filters_sorts_and_shows_a_command(page):
    def press(keys):
        for key in keys.split():
            page.keyboard.press(key)

    press("Tab ArrowDown Tab ArrowDown Tab ArrowUp")
    assert page.locator("h2:visible").all_inner_texts() == ["Cora semi"]
    assert page.locator("figure:visible").get_attribute("data-cost") == "parameters"
    press("Tab " * 5 + "Enter")
    assert methods(page) == ["GCN", "GraphNAS", HOSTILE]
    press("Space")
    assert methods(page) == ["GraphNAS", "GCN", HOSTILE]
    assert page.locator("[aria-sort=descending]").inner_text() == "Parameters"
    press("Tab " * 4 + "Enter")
    assert page.locator("code:visible").inner_text() == RERUN_GCN
