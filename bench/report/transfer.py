"""The citation graphs' winners on other graphs, beside baselines tuned there."""

from bench.cells import Cells
from bench.methods import BASELINES
from bench.published import paper
from bench.report import gains, wording
from bench.report.accuracy import Grid
from bench.report.claims import leads
from bench.report.section import Claim, Section

_RELEASED_BASELINES = ("arma", "appnp")
_MANY_LABELS = "Every search and tuning had nearly all labels, those behind rand-semi too."


def section(cells: Cells) -> Section:
    splits = cells.values("split")
    grid = Grid.of(cells, paper().transfer_datasets, splits)
    text = (
        "Each sup winner is retrained without tuning, and a method marked afresh searches the graph itself. "
        "rand holds out 500 validation and 500 test nodes; rand-semi trains on 20 labels per class. "
        "The paper's own transfer figures were not available to this project."
    )
    across = max(2, len(splits))
    remark = _MANY_LABELS if "rand-semi" in splits else ""
    table = grid.table("transfer", f"Transfer. {remark}".strip())
    tables = [table, *gains.tables("transfer", grid, "afresh", remark)]
    return Section("Transfer", text, tables, [grid.plot("transfer", across)])


def claims(cells: Cells) -> list[Claim]:
    rand = cells.where(split="rand")
    baselines = [name for name in BASELINES if name in (*_RELEASED_BASELINES, *rand.values("method"))]
    return [
        leads(
            f"The {wording.data_name(source)} winner beats the baselines on all four transfer graphs",
            {
                f"{BASELINES[name]} on {wording.data_name(target)}": (
                    rand.one(dataset=target, method="graphnas", variant=f"from {source}"),
                    rand.one(dataset=target, method=name),
                )
                for target in paper().transfer_datasets
                for name in baselines
            },
        )
        for source in paper().datasets
    ]
