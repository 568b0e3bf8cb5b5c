"""A saved model: its weights as safetensors, and all else that rebuilds it as JSON. Nothing is pickled."""

import hashlib
from pathlib import Path

from pydantic import PositiveInt

from graphnas.data.encoding import Encoding
from graphnas.errors import InputError
from graphnas.files import write_file
from graphnas.search.journal import Row, parse_row, write_record

MANIFEST, WEIGHTS = "manifest.json", "model.safetensors"


class Manifest(Row):
    architecture: str
    features: PositiveInt
    class_names: tuple[str, ...]
    origin: str | None = None
    """Which of a search's trainings gave the weights. None if they may have been trained since."""
    weights_sha256: str = ""
    encoding: Encoding | None
    """How a user's columns become features. A model of a built-in data set has none."""


def write_model(folder: Path, manifest: Manifest, weights: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / WEIGHTS, weights)
    write_record(folder / MANIFEST, manifest.model_copy(update={"weights_sha256": hashlib.sha256(weights).hexdigest()}))


def check_replaceable(folder: Path) -> None:
    """Other programs use these file names too."""
    if taken := [name for name in (MANIFEST, WEIGHTS) if (folder / name).exists()]:
        try:
            _read_manifest(folder)
        except InputError, FileNotFoundError:
            raise InputError(f"{folder / taken[0]} is not a graphnas model's and would be lost") from None


def read_model(folder: Path) -> tuple[Manifest, bytes]:
    for name in (MANIFEST, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"{folder} holds no model: it has no {name}. Give the --out folder of a finished search")
    manifest = _read_manifest(folder)
    weights = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
        raise InputError(f"{folder / WEIGHTS} is damaged or belongs to another model; rerun the search to restore it")
    return manifest, weights


def _read_manifest(folder: Path) -> Manifest:
    return parse_row((folder / MANIFEST).read_bytes(), Manifest, str(folder / MANIFEST))
