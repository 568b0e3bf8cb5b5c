"""Generated graphs: communities with heavy-tailed degrees, and features that hint at them."""

import numpy as np
import scipy.sparse as sp
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from graphnas.data.build import build_graph, normalise_rows
from graphnas.data.graph import Dataset, numbered
from graphnas.data.limits import check_size
from graphnas.data.splits import per_class_split, stratified_split
from graphnas.errors import Fault, InputError

INSIDE_COMMUNITY = 0.35
SIGNAL = 1.5
"""The length of a community's mean feature vector, in deviations of the noise."""
WRONG_LABELS = 0.08
HELD_OUT_SHARE = 0.17


class Shape(BaseModel):
    """What `synthetic:key=value,...` may set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    nodes: int = Field(default=10_000, ge=50)
    degree: int = Field(default=20, ge=2)
    features: int = Field(default=64, ge=1)
    classes: int = Field(default=8, ge=2)
    seed: int = Field(default=0, ge=0)

    @classmethod
    def parse(cls, items: str) -> Shape:
        pairs = (item.partition("=") for item in items.split(",") if item.strip())
        try:
            return cls.model_validate({key.strip(): value for key, _, value in pairs})
        except ValidationError as error:
            field, _, reason = Fault.of(error)
            keys = ", ".join(cls.model_fields)
            raise InputError(f"synthetic:{items}: {field}: {reason}. The keys are {keys}.") from None

    @property
    def name(self) -> str:
        return "synthetic:" + ",".join(f"{key}={value}" for key, value in self)


REDDIT = Shape(nodes=233_000, degree=104, features=602, classes=41)


def generate(name: str) -> Dataset:
    """The graph called `synthetic`, `synthetic-reddit` or `synthetic:key=value,...`."""
    if name == "synthetic":
        return small_graph()
    if name == "synthetic-reddit":
        return large_graph(REDDIT, name)
    shape = Shape.parse(name.removeprefix("synthetic:"))
    return large_graph(shape, shape.name)


def large_graph(shape: Shape, name: str) -> Dataset:
    """A graph with dense features so noisy that a node's class shows only among its neighbours."""
    edges, values = shape.nodes * shape.degree // 2, shape.nodes * shape.features
    check_size(name, nodes=shape.nodes, edges=edges, features=shape.features, values=values, classes=shape.classes)
    if shape.nodes < max(shape.degree, 5 * shape.classes):
        raise InputError(f"{name} needs at least as many nodes as its degree, and five for each class.")
    rng = np.random.default_rng(shape.seed)
    shares = 1 / np.sqrt(np.arange(1, shape.classes + 1))
    communities = rng.choice(shape.classes, shape.nodes, p=shares / shares.sum())
    means = rng.normal(0, SIGNAL / np.sqrt(shape.features), (shape.classes, shape.features))
    features = rng.standard_normal((shape.nodes, shape.features), np.float32)
    for community, mean in enumerate(means.astype(np.float32)):
        features[communities == community] += mean
    graph = build_graph(features, *_community_edges(communities, shape.degree, INSIDE_COMMUNITY, rng))
    labels = np.where(rng.random(shape.nodes) < WRONG_LABELS, rng.permutation(communities), communities)
    split = stratified_split(labels, np.arange(shape.nodes), HELD_OUT_SHARE)
    return Dataset(name, graph, labels, numbered(shape.classes), split, generated=True)


def small_graph() -> Dataset:
    """A small stand-in for a citation graph, with bag-of-words features."""
    nodes, classes, vocabulary, words_per_node, on_topic = 1500, 5, 300, 16, 0.2
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=nodes)
    rows = np.repeat(np.arange(nodes), words_per_node)
    topic_size = vocabulary // classes
    topical = labels[rows] * topic_size + rng.integers(topic_size, size=len(rows))
    words = np.where(rng.random(len(rows)) < on_topic, topical, rng.integers(vocabulary, size=len(rows)))
    counts = sp.csr_array((np.ones(len(rows)), (rows, words)), shape=(nodes, vocabulary))
    graph = build_graph(normalise_rows(counts), *_community_edges(labels, 5, 0.65, rng))
    split = per_class_split(labels, np.arange(nodes))
    return Dataset("synthetic", graph, labels, numbered(classes), split, "semi", generated=True)


def _community_edges(
    communities: np.ndarray, degree: float, inside: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Edges whose ends are drawn in proportion to Pareto weights; a share `inside` is kept within a community."""
    nodes = len(communities)
    weights = np.minimum(1 + rng.pareto(2, nodes), np.sqrt(nodes))
    stub_counts = 1 + rng.multinomial(round(nodes * (degree / 2 - 1)), weights / weights.sum())
    # Each node appears once per edge that it starts, grouped by community, so a uniform position is a weighted draw.
    order = np.argsort(communities, kind="stable").astype(np.int32)
    sources = np.repeat(order, stub_counts[order])
    targets = sources[rng.integers(len(sources), size=len(sources), dtype=np.int32)]
    ends = np.cumsum(np.bincount(communities, stub_counts)).astype(int)[:-1]
    for own, chosen in zip(np.split(sources, ends), np.split(targets, ends), strict=True):
        stays = rng.random(len(own), np.float32) < inside
        chosen[stays] = rng.choice(own, stays.sum())
    return sources, targets
