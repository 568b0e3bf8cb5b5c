"""What both commands do around their work: errors, exit codes and output."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

import typer

from graphnas.errors import InputError


def new_app(summary: str) -> typer.Typer:
    # Plain help, because importing rich would double the time that `--help` takes.
    return typer.Typer(
        help=summary, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


def run(app: typer.Typer) -> None:
    """Run a command, turning bad input into one plain message and exit code 2."""
    # Read when torch loads. By default its idle threads spin for so long that they hold up the kernels' threads.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    try:
        app()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def print_summary(summary: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary, allow_nan=False))
        return
    width = max(map(len, summary))
    for key, value in summary.items():
        if value is not None:
            print(f"{key:<{width}}  {value:.4g}" if isinstance(value, float) else f"{key:<{width}}  {value}")
