"""The smoke profile, whole and with no data at hand."""

import json
import os
import re

from helpers import run_json

from bench.experiments.catalogue import EXPERIMENTS
from bench.methods import LABELS

TABLES = "claims table3 transfer figure3 figure4 audit audit-softmax winners sources"
FIGURES = "table3 transfer figure3 figure4 audit winners-synthetic-semi winners-synthetic-sup"


def test_the_smoke_profile_writes_every_table_and_figure(tmp_path):
    out, environment = tmp_path / "out", os.environ | {"GRAPHNAS_DATA": str(tmp_path)}
    summary = run_json("graphnas-bench", "reproduce", "--profile", "smoke", "--out", out, env=environment)
    rows = [json.loads(line) for path in out.glob("runs/*.jsonl") for line in path.read_text().splitlines()]
    assert (len(rows), summary["failed"]) == (sum(p["to_do"] for p in summary["plan"][1:]), 0)
    assert {row["experiment"] for row in rows} == set(EXPERIMENTS)
    assert {row["method"] for row in rows if row["experiment"] == "table3"} == set(LABELS)
    assert all(row["generated"] for row in rows)
    assert max(row["test_acc"] for row in rows if row["experiment"] == "table3") > 0.7

    expected = {f"tables/{name}.{kind}" for name in TABLES.split() for kind in ("md", "csv", "tex")}
    expected |= {f"figures/{name}.{kind}" for name in FIGURES.split() for kind in ("png", "pdf")}
    expected |= set(re.findall(r"\]\((.+)\)", (out / "report.md").read_text()))
    assert not [name for name in expected if not (out / name).is_file()]
    assert {claim["verdict"] for claim in summary["claims"]} == {"not tested at this budget"}
