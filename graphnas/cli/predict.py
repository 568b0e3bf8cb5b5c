"""`graphnas predict`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from graphnas.cli import options, shell
from graphnas.cli.layout import with_layout_flags
from graphnas.data.layout import Layout
from graphnas.errors import InputError

_INPUT_NAMES, _SEARCH_SUFFIXES = ("nodes", "edges"), (".json", ".jsonl", ".safetensors", ".html")


@with_layout_flags
def predict(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of a finished search.")],
    data: options.Data,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write: id, label, confidence.")],
    workers: options.Cores = None,
    device: options.Device = "cpu",
    as_json: options.AsJson = False,
    *,
    layout: Layout,
) -> None:
    """Label every node of a graph with a search's model. The graph may be another one with the same columns."""
    _check_destination(out, folder, Path(data).expanduser(), layout)
    from graphnas.model.module import Model
    from graphnas.model.predictions import write_predictions
    from graphnas.training.device import placement
    from graphnas.training.process import tune_process
    from graphnas.training.settings import TrainSettings

    tune_process(workers)
    model = Model.load(folder).to(placement(TrainSettings(device=device)).device)
    predictions = model.predict(data, **asdict(layout))
    write_predictions(predictions, out)
    shell.print_summary({"nodes": len(predictions), "out": str(out)}, as_json)


def _check_destination(out: Path, folder: Path, data: Path, layout: Layout) -> None:
    if out.is_dir():
        raise InputError(f"--out {out} is a folder; name a file, such as {out / 'predictions.csv'}")
    named = filter(None, (layout.nodes, layout.edges, layout.split_file))
    inputs = [
        data,
        *(place / name for name in named for place in (data, Path())),
        *(path for path in data.glob("*") if path.name.lower().split(".")[0] in _INPUT_NAMES),
        *(path for path in folder.glob("*") if path.suffix in _SEARCH_SUFFIXES),
    ]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out {out} is a file of the graph or the model; choose another name")
