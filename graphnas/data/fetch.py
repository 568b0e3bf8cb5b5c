"""Finding, downloading and verifying published files."""

import hashlib
import io
import os
import pickle
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import scipy.sparse as sp
from platformdirs import user_cache_path

from graphnas.errors import InputError

TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Published:
    """A file's place below a data folder, its upstream address and its checksum."""

    path: PurePosixPath
    address: str
    sha256: str

    def fault(self, content: bytes) -> str | None:
        if hashlib.sha256(content).hexdigest() == self.sha256:
            return None
        if content.lstrip()[:9].lower().startswith((b"<!doctype", b"<html")):
            return "it is an HTML page, not the data"
        return f"its {len(content):,} bytes do not match the SHA-256 checksum, so it is incomplete or altered"

    def error(self, cause: str, folder: Path) -> InputError:
        return InputError(f"{cause}. Download {self.path.name} from {self.address} and put it in {folder}")


@cache
def catalogue() -> dict[str, Published]:
    """Every published file, by a path such as `planetoid/ind.cora.x`."""
    folders = tomllib.loads(resources.files(__package__).joinpath("published.toml").read_text())
    return {
        f"{folder}/{name}": Published(PurePosixPath(folder, name), f"{source['address']}/{name}", sha256)
        for folder, source in folders.items()
        for name, sha256 in source["sha256"].items()
    }


def data_folders() -> list[Path]:
    """Where named data is looked for, in order. Downloads go to the last."""
    chosen = os.environ.get("GRAPHNAS_DATA")
    return [*([Path(chosen).expanduser()] if chosen else []), user_cache_path("graphnas")]


def read_published(path: str) -> bytes:
    return fetch(catalogue()[path])


def unpickle_published(path: str) -> Any:
    """Unpickle the very bytes whose checksum matched."""
    return ArrayUnpickler(io.BytesIO(read_published(path)), encoding="latin1").load()


def fetch(file: Published) -> bytes:
    """The file's verified content, downloaded only if no data folder has it."""
    folders = data_folders()
    # The second and third are PyG's layout, with or without a folder for the family of data sets.
    patterns = [str(file.path), f"*/raw/{file.path.name}", f"*/*/raw/{file.path.name}"]
    copies = (copy for folder in folders for pattern in patterns for copy in folder.glob(pattern))
    copy = next(copies, None) or _download(file, folders[-1] / file.path.parent)
    content = copy.read_bytes()
    if fault := file.fault(content):
        raise file.error(f"Cannot use {copy}: {fault}", copy.parent)
    return content


def _download(file: Published, folder: Path) -> Path:
    import pooch

    def download_and_check(address: str, temporary: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(address, temporary, None)
        if fault := file.fault(Path(temporary).read_bytes()):
            raise OSError(fault)

    try:
        return Path(pooch.retrieve(file.address, file.sha256, file.path.name, folder, downloader=download_and_check))
    except OSError as error:
        raise file.error(f"Could not download {file.path.name}: {error}", folder) from error


class ArrayUnpickler(pickle.Unpickler):
    """Rebuilds arrays and plain containers, and refuses everything else."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "__builtin__.list": list,
            "collections.defaultdict": defaultdict,
            "numpy.dtype": np.dtype,
            "numpy.ndarray": np.ndarray,
            "numpy.core.multiarray._reconstruct": np.empty(0).__reduce__()[0],
            "numpy.core.multiarray.scalar": np.float64(0).__reduce__()[0],
            "scipy.sparse.csr.csr_matrix": sp.csr_matrix,
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed in a data file")
        return allowed[f"{module}.{name}"]
