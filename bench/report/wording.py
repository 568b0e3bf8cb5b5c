"""How names and figures are written wherever the report shows them."""

from collections.abc import Collection, Iterable

from bench.cells import Cell
from bench.methods import BEYOND_PAPER, LABELS, SEARCHED
from bench.published import paper
from bench.rows import Row
from bench.statistics import Interval

RECORDED, BEYOND = "†", "‡"
KEY = (
    "Test accuracy in per cent, mean ± standard deviation over seeds. Children and trials are the models that the "
    f"search or the tuning tried. {RECORDED} marks a recorded search: it was not rerun, but its winner was retrained."
)


def data_name(dataset: str) -> str:
    known = dataset in paper().datasets + paper().transfer_datasets
    return dataset if not known else dataset.upper() if dataset == "cs" else dataset.capitalize()


def method_name(method: str, variant: str = "") -> str:
    return " ".join(filter(None, [LABELS.get(method, method), variant]))


def beyond(methods: Collection[str]) -> str:
    """The remark that goes wherever these methods are compared, if they need one."""
    if not (names := [LABELS[method] for method in BEYOND_PAPER if method in methods]):
        return ""
    return (
        f"Beyond the paper ({BEYOND}): {' and '.join(names)}. The portfolio follows published recipes that were tuned "
        "on Cora, Citeseer and Pubmed, and was adjusted on the validation nodes of those, Computers and Photo; only "
        "the gain over it is the search's own."
    )


def column_name(row: Row) -> str:
    name = f"{data_name(row.dataset)} {row.split}" + (f" {row.train_size:,}" if row.train_size else "")
    return name + (" (generated)" if row.generated else "")


def in_order(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Distinct names, the known ones first and in their order."""
    present = set(names)
    return list(dict.fromkeys([name for name in known if name in present] + sorted(present)))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(mean: float, deviation: float | None = None) -> str:
    return f"{100 * mean:.1f}" + ("" if deviation is None else f" ± {100 * deviation:.1f}")


def points(gap: float) -> str:
    return f"{round(100 * gap, 1) + 0.0:+.1f}".replace("-", "−")


def span(interval: Interval) -> str:
    return f"{points(interval.mean)} ({points(interval.low)} to {points(interval.high)})"


def budget(cell: Cell) -> str:
    search = cell.first.search
    if search is None:
        return "no search"
    tried = count(search.children, *(("child", "children") if search.method in SEARCHED else ("trial",)))
    limit = f" of up to {count(search.epochs, 'epoch')}" if search.epochs else ""
    return tried + limit + (f" {RECORDED}" if search.recorded else "")


def seeds(cell: Cell) -> str:
    return count(len(cell.rows), "seed") + (f", {len(cell.failed)} failed" if cell.failed else "")


def score(cell: Cell | None) -> str:
    if cell is None:
        return "not run"
    return cell.first.status.replace("_", " ") if cell.mean is None else percent(cell.mean, cell.deviation)


def entry(cell: Cell | None, published: tuple[float, float] | None = None) -> str:
    """A table entry: our figure, the paper's, and what ours rests on."""
    lines = [score(cell), published and f"paper {percent(*published)}", cell and f"{seeds(cell)}, {budget(cell)}"]
    if cell and cell.first.protocol.epochs:
        lines.append(f"up to {count(cell.first.protocol.epochs, 'epoch')}")
    return "\n".join(line for line in lines if isinstance(line, str))
