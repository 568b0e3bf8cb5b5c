"""Generated graphs: communities with heavy-tailed degrees, and features that hint at them."""

import numpy as np
import scipy.sparse as sp

from graphnas.data.build import build_graph, normalise_rows
from graphnas.data.graph import Dataset
from graphnas.data.splits import per_class_split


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
    return Dataset("synthetic", graph, labels, tuple(map(str, range(classes))), split, "semi", generated=True)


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
