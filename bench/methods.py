"""The methods that the harness knows by name."""

from typing import Annotated, NamedTuple

from pydantic import AfterValidator


class Searcher(NamedTuple):
    """A strategy, the space that it searches with few labels (semi), and the one that it searches otherwise."""

    label: str
    strategy: str
    semi_space: str
    sup_space: str


BASELINES = {"gcn": "GCN", "gat": "GAT", "arma": "ARMA", "appnp": "APPNP", "hgcn": "H-GCN"}
SEARCHED = {
    "graphnas-r": Searcher("GraphNAS-R", "random", "macro", "cell"),
    "graphnas-s": Searcher("GraphNAS-S", "reinforce", "simple", "simple"),
    "graphnas": Searcher("GraphNAS", "reinforce", "macro", "cell"),
    "portfolio": Searcher("Portfolio only", "portfolio", "extended", "extended"),
    "graphnas+": Searcher("GraphNAS+", "surrogate", "extended", "extended"),
}
BEYOND_PAPER = ("portfolio", "graphnas+")
LABELS = BASELINES | {name: searcher.label for name, searcher in SEARCHED.items()}


def _known(name: str) -> str:
    if name.lower() not in LABELS:
        raise ValueError(f"{name!r} is not one of {', '.join(LABELS)}")
    return name.lower()


Method = Annotated[str, AfterValidator(_known)]
