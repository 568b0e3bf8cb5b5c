"""Which code, on which machine, made a row."""

import os
import platform
import re
import shutil
import subprocess
from functools import cache
from importlib.metadata import version
from pathlib import Path

import torch


@cache
def code() -> str:
    """The package's version, with the commit when it runs from its own checkout."""
    commit = _git("rev-parse", "--short", "HEAD")
    is_edited = _git("status", "--porcelain", "graphnas", "baselines", "bench")
    return " ".join(filter(None, [version("graphnas"), commit, is_edited and "edited"]))


def _git(*words: str) -> str:
    root = Path(__file__).parents[1]
    if not ((root / ".git").exists() and shutil.which("git")):
        return ""
    command = ["git", "--no-optional-locks", *words]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout.strip()


@cache
def machine(device: str) -> dict[str, str]:
    """The row fields that describe where this process runs. The host's name is left out, as rows get published."""
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    processor = model[1] if model else platform.machine()
    if device != "cpu":
        processor = torch.cuda.get_device_name(device)
    description = f"{processor}, {platform.system()}, torch {torch.__version__}"
    return {"machine": description, "image": os.environ.get("GRAPHNAS_IMAGE", "")}
