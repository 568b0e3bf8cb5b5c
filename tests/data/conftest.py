import numpy as np
import pytest

from graphnas.data.layout import Layout
from graphnas.data.load import load_dataset

NODES = "id,label,size\na,cat,1.5\nb,dog,2\nc,cat,-3\nd,dog,4\ne,cat,5\nf,dog,6\ng,,7\n"
EDGES = "source,target\na,b\nb,c\nc,d\nd,e\ne,f\nf,g\n"


class Files:
    """Writes a nodes file and an edges file, and loads them."""

    nodes, edges = NODES, EDGES

    def __init__(self, folder):
        self.folder = folder

    def write(self, nodes=NODES, edges=EDGES):
        for name, content in (("nodes.csv", nodes), ("edges.csv", edges)):
            (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.folder

    def load(self, nodes=NODES, edges=EDGES, encoding=None, **flags):
        return load_dataset(self.write(nodes, edges), Layout(**flags), encoding)

    def with_column(self, values, name="x", separator=",", **flags):
        """The dense features that one column of six values gives."""
        rows = [("id", "label", name), *zip("abcdef", "pqpqpq", values, strict=True)]
        features = self.load("\n".join(map(separator.join, rows)), "source,target\na,b", **flags).graph.features
        return features if isinstance(features, np.ndarray) else features.toarray()


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)
