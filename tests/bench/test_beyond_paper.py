"""GraphNAS+ in the harness, and the strategies on tables of scores."""

import numpy as np
import pytest

from bench.cells import cells
from bench.report import search_time, searchers, table3, transfer
from bench.report.section import Verdict
from bench.reproduce import load_profile, profile_cases
from bench.rows import Row
from graphnas.search.lookup import search_table
from graphnas.spaces.portfolio import PORTFOLIO
from graphnas.spaces.tabular import load_table


def searches(strategy, regrets, queries=2000, seeds=8):
    """Rows whose regret is about `regrets[table]` at the end, and twice that after 200 queries."""
    rng = np.random.default_rng(len(strategy))
    shared = {
        "experiment": "searchers",
        "split": "table",
        "method": strategy,
        "status": "ok",
        "seconds": 1,
        "epochs": 0,
    }
    for table, regret in regrets.items():
        for seed, own in enumerate(rng.normal(regret, 2e-5, seeds)):
            series = {"queries": [200, queries], "regret": [2 * own, own], "test": [0.7, 0.8]}
            yield Row(**shared, dataset=table, seed=seed, val_acc=0.9 - own, test_acc=0.8, series=series)


@pytest.mark.parametrize(
    ("regret", "queries", "verdict"),
    [(0.001, 2000, Verdict.HOLDS), (0.009, 2000, Verdict.FAILS), (0.001, 300, Verdict.UNTESTED)],
)
def test_the_controller_is_judged_by_its_mean_regret(regret, queries, verdict):
    ours, theirs = {"cora": regret, "cs": 0.004}, {"cora": 0.004, "cs": 0.003}
    (claim,) = searchers.claims(cells([*searches("reinforce", ours, queries), *searches("random", theirs, queries)]))
    assert claim.verdict == verdict


def test_a_mean_over_tables_needs_all_of_them():
    rows = [*searches("random", {"cora": 0.002, "cs": 0.004}), *searches("tpe", {"cora": 0.001})]
    shown = searchers.section(cells(rows)).tables[0].shown.set_index("Strategy")
    assert shown.loc["Random search, 200 queries"].to_dict() == {"Mean": "0.60", "Cora": "0.40", "CS": "0.80"}
    assert shown.loc["TPE, 2,000 queries"].to_dict() == {"Mean": "not run", "Cora": "0.10", "CS": "not run"}


def test_a_row_holds_the_searchs_curve(real_data):
    case = next(c for c in profile_cases(load_profile("paper"), ["searchers"]) if c.method == "random")
    fields, trace = case.measure(None, "", 3), search_table(load_table(case.data), "random", 2000, 3)
    regrets = dict(zip(fields["series"]["queries"], fields["series"]["regret"], strict=True))
    assert (regrets[1], regrets[200]) == pytest.approx((trace.regret[0], trace.regret[199]), abs=1e-6)
    assert fields["test_acc"] == trace.test[-1]


def test_the_papers_epoch_limit_does_not_cut_the_extended_searches():
    models = {case.method: case.model for case in profile_cases(load_profile("paper"), ["table3"])}
    assert (models["graphnas"].finalist_epochs, models["graphnas+"].finalist_epochs) == (300, None)
    assert models["portfolio"].children == len(PORTFOLIO)


def test_rows_beyond_the_paper_are_marked_and_explained(simulated):
    plain = simulated("gcn")
    without, (table, _) = (table3.section(cells(rows)).tables for rows in (plain, plain + simulated("graphnas+")))
    assert [name for name in table.shown["Method"] if "‡" in name] == ["GraphNAS+ ‡"]
    assert "tuned on Cora, Citeseer and Pubmed" in table.caption
    assert "‡" not in without[0].caption


def test_the_gain_is_over_the_best_baseline_and_over_the_portfolio(simulated):
    scores = {"gcn": 0.80, "appnp": 0.83, "graphnas": 0.9, "portfolio": 0.84, "graphnas+": 0.85}
    rows = [row for method, score in scores.items() for row in simulated(method, test_acc=score)]
    rows += simulated("gat", dataset="pubmed")
    (line,) = table3.section(cells(rows)).tables[1].shown.to_dict("records")
    assert line["Best baseline"].startswith("APPNP, of 2\n83.0")
    assert (line["Lead over it"][:4], line["Lead over the portfolio"][:4]) == ("+2.0", "+1.0")


def test_gains_have_no_portfolio_column_where_it_was_never_run(simulated):
    table = table3.section(cells(simulated("gcn") + simulated("graphnas+"))).tables[1]
    assert list(table.shown) == ["Data", "GraphNAS+", "Best baseline", "Lead over it"]


def test_the_spread_is_between_search_seeds(simulated):
    shared = {"experiment": "search-time", "search_seconds": 90, "series": {"seconds": [1], "val_acc": [0.8]}}
    rows = [
        row
        for seed, accuracy in enumerate((0.81, 0.84, 0.83))
        for row in simulated("graphnas+", children=50, variant=f"search {seed}", test_acc=accuracy, **shared)
    ]
    (line,) = search_time.section(cells(rows)).tables[0].shown.to_dict("records")
    assert (line["Core-minutes"], line["Spread"]) == ("1.5", "3.0")


@pytest.mark.parametrize(("split", "is_said"), [("rand", False), ("rand-semi", True)])
def test_tables_with_few_labels_say_that_their_models_were_found_with_many(simulated, split, is_said):
    rows = simulated("graphnas+", experiment="transfer", dataset="cs", split=split, variant="afresh")
    assert ["nearly all labels" in table.caption for table in transfer.section(cells(rows)).tables] == [is_said] * 2
