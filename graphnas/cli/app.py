"""The entry point of `graphnas`."""

from graphnas.cli import shell


def main() -> None:
    app = shell.new_app("Search for graph neural networks, train them, and predict with them.")
    shell.run(app)
