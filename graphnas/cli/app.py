"""The entry point of `graphnas`."""

from typing import Annotated

from typer import Exit, Option

from graphnas.cli import inspect, predict, search, shell, train


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"graphnas {version('graphnas')}")
        raise Exit


def _own_flags(
    _version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Declares the flags that precede a command."""


def main() -> None:
    app = shell.new_app("Search for graph neural networks, train them, and predict with them.")
    app.callback()(_own_flags)
    app.command()(inspect.inspect)
    app.command()(train.train)
    app.command()(search.search)
    app.command()(predict.predict)
    shell.run(app)
