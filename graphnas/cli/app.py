"""The entry point of `graphnas`."""

from graphnas.cli import inspect, shell


def main() -> None:
    app = shell.new_app("Search for graph neural networks, train them, and predict with them.")
    app.command()(inspect.inspect)
    shell.run(app)
