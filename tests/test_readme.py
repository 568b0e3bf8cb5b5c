"""The README's examples, as printed, and the manual's links."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")])
EXAMPLES = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
# The examples stay as printed, so the ten-minute default is shortened behind their back.
SHORT_BUDGET = """import sys
if "search" in sys.orig_argv:
    from graphnas.search import settings
    settings.DEFAULT_BUDGET = 25.0
"""


def test_the_make_targets_exist():
    lines = [line for _, code in EXAMPLES for line in code.splitlines() if line.startswith("make ")]
    plans = [subprocess.check_output(line.replace("make", "make -n", 1), shell=True, cwd=ROOT) for line in lines]
    for plan, expected in zip(plans, [b"--profile quick", b"--profile smoke", b"pytest"], strict=True):
        assert expected in plan


def test_the_examples_go_from_files_to_predictions(tmp_path):
    graph = tmp_path / "my_graph"
    graph.mkdir()
    kinds = ["ham", "spam"] * 60
    nodes = {"id": range(120), "label": kinds[:100] + [""] * 20, "size": [i % 2 + i / 200 for i in range(120)]}
    pd.DataFrame(nodes).to_csv(graph / "nodes.csv", index=False)
    pd.DataFrame({"source": range(118), "target": range(2, 120)}).to_csv(graph / "edges.csv", index=False)
    (tmp_path / "sitecustomize.py").write_text(SHORT_BUDGET)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(tmp_path)}

    for language, code in EXAMPLES:
        if not code.startswith(("make ", "pip ")):
            interpreter = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
            subprocess.run([*interpreter, code], cwd=tmp_path, env=environment, check=True, timeout=120)

    predicted = pd.read_csv(tmp_path / "predictions.csv").set_index("id")["label"]
    assert sum(predicted[i] == kinds[i] for i in range(100, 120)) >= 18
    assert (tmp_path / "run" / "report.html").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
