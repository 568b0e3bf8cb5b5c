"""The package as users install it, run from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def from_wheel(folder):
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "out", "build", "__pycache__")
    )
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source], check=True)
    return next(folder.glob("*.whl"))


def from_git(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("requirement", [from_wheel, from_git])
def test_a_read_only_install_searches_and_compiles_once(requirement, tmp_path):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "--target", site, requirement(tmp_path)], check=True)
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()  # a file in the cache's place stops root too, as permissions do not
    environment = {**os.environ, "PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)

    def run(name, arguments):
        finished = subprocess.run(
            [site / "bin" / name, *arguments.split()], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert finished.returncode == 0, finished.stderr
        return finished

    search = "search synthetic --space simple --strategy random --samples 2 --repeats 1 --epochs 3 --workers 1 --json"
    first, second = (run("graphnas", f"{search} --out {out}") for out in ("first", "second"))
    assert json.loads(first.stdout)["trials"] == 2
    assert "Compiling" in first.stderr
    assert "Compiling" not in second.stderr
    assert "table3" in run("graphnas-bench", "reproduce --profile smoke --out smoke --dry-run").stdout
