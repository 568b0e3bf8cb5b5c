"""Pickle a job apart from the graphs that it mentions, so that they can travel once."""

import io
import mmap
import pickle
import tempfile
import traceback
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import cloudpickle

from graphnas.data.graph import Graph

ALIGNMENT = 64


def pack(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[bytes, list[Graph]]:
    graphs: list[Graph] = []

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, item: object) -> int | None:
            if not isinstance(item, Graph):
                return None
            if item not in graphs:
                graphs.append(item)
            return graphs.index(item)

    payload = io.BytesIO()
    Packer(payload).dump((function, args))
    return payload.getvalue(), graphs


def answer(payload: bytes, graphs: Sequence[Graph]) -> bytes:
    """Run a packed job, and pickle its result and its error."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, position: int) -> Graph:
            return graphs[position]

    try:
        function, args = Unpacker(io.BytesIO(payload)).load()
        return cloudpickle.dumps((function(*args), None))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        return cloudpickle.dumps((None, error))


@dataclass(frozen=True)
class Layout:
    """A pickled graph without its arrays, and where in a file they lie."""

    skeleton: bytes
    spans: tuple[tuple[int, int], ...]


class GraphFile:
    """A graph's arrays in a file without a name, which no crash can leave behind."""

    def __init__(self, graph: Graph) -> None:
        self.key = uuid4().hex
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        buffers: list[pickle.PickleBuffer] = []
        skeleton = pickle.dumps(replace(graph), protocol=5, buffer_callback=buffers.append)  # without its caches
        spans = []
        for buffer in buffers:
            start = self.file.tell()
            length = self.file.write(buffer.raw())
            self.file.write(bytes(-length % ALIGNMENT))
            spans.append((start, start + length))
        self.file.flush()
        self.layout = Layout(skeleton, tuple(spans))

    def content(self) -> bytes:
        with mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ) as memory:
            return memory[:]


def map_graph(descriptor: int, layout: Layout) -> Graph:
    """Open a `GraphFile`. Copy-on-write shares the pages between workers, yet leaves arrays writable for Numba."""
    with open(descriptor, "rb") as file:
        return read_graph(memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)), layout)


def read_graph(content: memoryview, layout: Layout) -> Graph:
    return pickle.loads(layout.skeleton, buffers=[content[start:end] for start, end in layout.spans])
