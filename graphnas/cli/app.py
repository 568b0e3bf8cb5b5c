"""The entry point of `graphnas`."""

from graphnas.cli import inspect, predict, search, shell, train


def main() -> None:
    app = shell.new_app("Search for graph neural networks, train them, and predict with them.")
    app.command()(inspect.inspect)
    app.command()(train.train)
    app.command()(search.search)
    app.command()(predict.predict)
    shell.run(app)
