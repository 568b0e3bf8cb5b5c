from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--laps", type=Path, default="out", help="the results folder that gets the timings")
