"""What is committed under results/ follows from the rows that are committed there."""

from pathlib import Path

from helpers import run_json

from bench import searches

RESULTS = Path(__file__).parents[2] / "results"


def texts(folder):
    paths = [folder / "report.md", *folder.glob("leaderboard.*"), *folder.glob("tables/*")]
    return {path.relative_to(folder): path.read_text("utf-8") for path in paths}


def test_the_tables_and_the_leaderboard_are_what_the_rows_give(tmp_path):
    for command in ("report", "leaderboard"):
        run_json("graphnas-bench", command, RESULTS, "--out", tmp_path)
    assert texts(RESULTS) == texts(tmp_path)
    assert {path.name for path in RESULTS.glob("figures/*")} == {path.name for path in tmp_path.glob("figures/*")}


def test_the_winners_that_ship_with_the_package_are_the_recorded_ones():
    assert searches.RECORDED.read_text("utf-8") == (RESULTS / "tables" / "winners.jsonl").read_text("utf-8")
