import pandas as pd
import pytest

from bench.cells import cells
from bench.report import audit, formats, table3, winners
from bench.report.document import write_report
from bench.rows import Protocol, Search


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_winner_to_record_is_table_3s_or_else_that_of_the_longest_search(simulated):
    rows = simulated("graphnas", children=200) + simulated("graphnas-r", children=50, experiment="search-time")
    for method in ("graphnas", "graphnas-r"):
        rows += simulated(method, children=2000, experiment="search-curves")
    found = {winner.search.method: winner.search.children for winner in winners.winners(cells(rows))}
    assert found == {"graphnas": 200, "graphnas-r": 2000}


def test_a_cell_shows_its_basis_and_a_missing_one_only_the_papers_figure(simulated):
    recorded = Search(method="graphnas", dataset="cora", split="semi", seed=0, children=200, recorded=True)
    rows = [
        row.model_copy(update={"test_acc": acc}) for row, acc in zip(simulated(seeds=3), (0.8, 0.81, 0.82), strict=True)
    ]
    rows += simulated("graphnas", search=recorded) + simulated("gat", seeds=2, status="diverged", test_acc=None)
    (table,) = table3.section(cells(rows)).tables
    column = table.shown.set_index("Method")["Cora semi"]
    assert table.shown.shape == (8, 10)
    assert column["GCN"] == "81.0 ± 1.0\npaper 81.4 ± 0.5\n3 seeds, no search"
    assert column["GraphNAS"].endswith("5 seeds, 200 children †")
    assert column["GAT"].startswith("diverged")
    assert column["ARMA"] == "not run\npaper 82.8 ± 0.6"
    assert table.numbers["mean"].count() == 2
    assert table.numbers["search"].dropna().tolist() == ["recorded"]


def test_a_cell_states_its_childrens_epoch_limit(simulated):
    brief = Search(method="gcn", dataset="cora", split="semi", seed=0, children=6, epochs=100)
    (table,) = table3.section(cells(simulated(search=brief))).tables
    assert table.shown["Cora semi"][0].endswith("5 seeds, 6 trials of up to 100 epochs")


def test_a_column_of_mixed_protocols_says_so(simulated):
    rows = simulated("gcn") + simulated("gat", protocol=Protocol(epochs=5))
    assert "Not comparable within Cora semi" in table3.section(cells(rows)).tables[0].caption


def test_the_audit_applies_the_rule_and_the_trimming_to_the_same_runs(simulated):
    rows = simulated("graphnas", seeds=20, experiment="audit", test_acc=0.8)
    released = [0.0, 1.0, *[0.82] * 18]
    rows = [row.model_copy(update={"figures": {"released_rule": x}}) for row, x in zip(rows, released, strict=True)]
    (line,) = audit.section(cells(rows)).tables[0].numbers.to_dict("records")
    steps = [line[step] for step in ("test-blind", "their rule", "and trimmed", "the paper")]
    assert steps == pytest.approx([0.8, 0.788, 0.82, 0.837])


def test_the_same_rows_give_the_same_files_in_any_order(simulated, tmp_path):
    rows = [row for m in ("gcn", "graphnas") for row in simulated(m, children=9, dataset="mine")]
    for name, ordered in (("a", rows), ("b", rows[::-1])):
        write_report(cells(ordered), tmp_path / name)
    assert files(tmp_path / "a") == files(tmp_path / "b")
    assert {path.suffix for path in files(tmp_path / "a")} == {".md", ".csv", ".tex", ".png", ".pdf", ".jsonl"}


def test_names_stay_text(simulated, tmp_path):
    name = r"=SUM(1)|<script>$\x{_%"
    write_report(cells(simulated(name, experiment="../run", dataset="a|b")), tmp_path / "out")
    tables = tmp_path / "out" / "tables"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert r"=SUM(1)\|\<script>\$\\x{\_%" in (tables / "---run.md").read_text()
    assert r"=SUM(1)$|$$<$script$>$\$\textbackslash{}x\{\_\%" in (tables / "---run.tex").read_text()
    assert pd.read_csv(tables / "---run.csv")["method"].tolist() == [f"'{name}"]


def test_descriptions_read_the_same_in_markdown():
    assert formats.markdown_text("1,gat_4,weight_decay=0") == "1,gat_4,weight_decay=0"
