"""What is timed: the rows of the speed table, their targets, and their random draws."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from bench.peer.settings import AS_IN_PYG, like_pyg
from graphnas.spaces.cell import HYPER_PARAMETERS, CellSpace
from graphnas.spaces.macro import MacroSpace
from graphnas.spaces.tokens import one_of

CITATIONS = ("cora", "citeseer", "pubmed")
_SPACES = {"macro": MacroSpace(), "cell": CellSpace()}


class Case(NamedTuple):
    workload: str
    data: str
    split: str
    description: str


class Workload(NamedTuple):
    """Draws are dealt in turn to each model (a space or a baseline), split and data set. The targets are speed-ups."""

    title: str
    models: Sequence[str]
    splits: Sequence[str]
    data: Sequence[str]
    targets: Mapping[str, float]


WORKLOADS = {
    "macro": Workload("Macro space, semi", ["macro"], ["semi"], CITATIONS, {"plain": 25, "expert": 10}),
    "cell": Workload("Cell space, sup", ["cell"], ["sup"], ["cora", "citeseer"], {"plain": 10, "expert": 4}),
    "cell-large": Workload("Cell space, sup", ["cell"], ["sup"], ["pubmed", "photo"], {"plain": 5, "expert": 4}),
    "baselines": Workload(
        "GCN, GAT, ARMA, APPNP, semi and sup", [*AS_IN_PYG], ["semi", "sup"], CITATIONS, {"plain": 15, "expert": 4}
    ),
}

WIDEST = "widest"
"""The row that measures peak memory. Its cases are fixed."""
_WIDEST_MACRO = "first_order,{0},concat,16,512,elu,first_order,{0},avg,16,512,elu"
WIDEST_CASES = (
    Case(WIDEST, "cora", "semi", _WIDEST_MACRO.format("gene-linear,max")),
    Case(WIDEST, "cora", "semi", _WIDEST_MACRO.format("gat,mlp")),
    Case(WIDEST, "cora", "sup", "2,gat_8,3,gat_8,concat,elu,hidden=512"),
)
ROWS = (*WORKLOADS, WIDEST)


def cases(row: str, draws: int, seed: int, only_data: Collection[str] = ()) -> list[Case]:
    """A row's cases, on all of its data sets or on those in `only_data`. More draws extend fewer."""
    if one_of(row, ROWS, "row of the speed table") == WIDEST:
        return [case for case in WIDEST_CASES if not only_data or case.data in only_data]
    workload, rng = WORKLOADS[row], Random(f"{row} {seed}")
    names = [name for name in workload.data if not only_data or name in only_data]
    turns = list(product(names, workload.splits, workload.models))
    return [Case(row, data, split, _draw(model, rng)) for data, split, model in (turns * draws)[:draws]]


def _draw(model: str, rng: Random) -> str:
    if space := _SPACES.get(model):
        return space.describe_options([rng.choice(decision.options) for decision in space.decisions])
    return like_pyg(model, {decision.name: rng.choice(decision.options) for decision in HYPER_PARAMETERS}).description
