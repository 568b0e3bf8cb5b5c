import hashlib
import io
import pickle
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import PurePosixPath

import pytest

from graphnas.data import fetch
from graphnas.errors import InputError

CONTENT = b"the published bytes" * 100
ANSWERS = {
    "/whole": (200, CONTENT, len(CONTENT)),
    "/page": (200, b"\n<!DOCTYPE html><title>Sign in</title>", None),
    "/half": (200, CONTENT[:900], None),
    "/cut": (200, CONTENT[:900], len(CONTENT)),
    "/gone": (404, b"", None),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        status, body, promised = ANSWERS[self.path]
        self.send_response(status)
        self.send_header("Content-Length", str(promised or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHNAS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(fetch, "user_cache_path", lambda _: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def published(server, route):
    address = f"http://127.0.0.1:{server.server_port}/{route}"
    return fetch.Published(PurePosixPath("family/ind.tiny.x"), address, hashlib.sha256(CONTENT).hexdigest())


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_a_file_is_downloaded_once_into_the_cache(server, tmp_path):
    assert [fetch.fetch(published(server, "whole")) for _ in range(2)] == [CONTENT] * 2
    assert server.requests == 1
    assert (tmp_path / "cache/family/ind.tiny.x").read_bytes() == CONTENT
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("folder", ["data/family", "data/Tiny/raw", "data/Family/TINY/raw"])
def test_the_data_folder_comes_first(server, tmp_path, folder):
    put(tmp_path / folder / "ind.tiny.x", CONTENT)
    put(tmp_path / "cache/family/ind.tiny.x", b"stale")
    assert fetch.fetch(published(server, "whole")) == CONTENT
    assert server.requests == 0


@pytest.mark.parametrize(
    ("route", "cause"), [("page", "HTML page"), ("half", "incomplete"), ("cut", "Incomplete"), ("gone", "404")]
)
def test_a_bad_download_names_the_file_its_address_and_the_folder(server, tmp_path, route, cause):
    file = published(server, route)
    with pytest.raises(InputError, match=cause) as error:
        fetch.fetch(file)
    assert f"ind.tiny.x from {file.address} and put it in {tmp_path / 'cache/family'}" in str(error.value)
    assert not list((tmp_path / "cache/family").iterdir())


def test_an_altered_pickle_is_never_opened(server, tmp_path):
    put(tmp_path / "data/planetoid/ind.cora.x", pickle.dumps([1, 2]))
    with pytest.raises(InputError, match=r"ind\.cora\.x: its \d+ bytes do not match"):
        fetch.unpickle_published("planetoid/ind.cora.x")


def test_the_unpickler_refuses_other_classes():
    with pytest.raises(pickle.UnpicklingError, match="PurePosixPath is not allowed"):
        fetch.ArrayUnpickler(io.BytesIO(pickle.dumps(PurePosixPath("a")))).load()
