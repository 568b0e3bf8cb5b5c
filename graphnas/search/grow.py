"""The paper's route to deep networks: search one layer, keep its winner, and append the next."""

from collections.abc import Sequence
from pathlib import Path

from graphnas.search.driver import Finish, run_search
from graphnas.search.executor import Executor
from graphnas.search.folder import claim
from graphnas.search.journal import write_record
from graphnas.search.objective import Objective
from graphnas.search.records import RESULT, SearchResult
from graphnas.search.settings import SearchSettings
from graphnas.spaces.macro import MacroRecipe, MacroSpace
from graphnas.spaces.space import Option, Space


class NextLayer(Space):
    """One more layer on a macro description, and the width of the layer before it, which until now was the output's."""

    def __init__(self, kept: str) -> None:
        self._kept = MacroRecipe.parse(kept.split(","), {}).layers
        layer = MacroSpace(layers=1).decisions
        self.decisions = (next(decision for decision in layer if decision.name == "width"), *layer)

    def describe_options(self, options: Sequence[Option]) -> str:
        *lower, last = self._kept
        fixed = (*lower, last._replace(width=int(options[0])))
        return MacroSpace(len(fixed) + 1, fixed).describe_options(options[1:])


def grow(
    layers: int,
    objective: Objective,
    settings: SearchSettings,
    folder: Path,
    executor: Executor,
    *,
    progress: bool = False,
    started: float | None = None,
    finish: Finish | None = None,
) -> SearchResult:
    """`run_search` once for each layer, in `folder/layer-N`. Each gets all the samples and an even share of the budget.

    It cannot be extended, since a new winner for one layer would void the searches of those above.
    """
    each = settings.changed(budget=settings.budget and settings.budget / layers)
    space: Space = MacroSpace(layers=1)
    results = []
    extent = {"layers to grow": layers, "samples": settings.samples, "budget": settings.budget}
    with claim(folder, extent | objective.identity()):
        for depth in range(1, layers + 1):
            result = run_search(
                space,
                objective,
                each,
                folder / f"layer-{depth}",
                executor,
                progress=progress,
                started=started if depth == 1 else None,
                finish=finish if depth == layers else None,
            )
            results.append(result)
            space = NextLayer(result.architecture)
        totals = {key: sum(getattr(result, key) for result in results) for key in ("trials", "failed", "seconds")}
        result = result.model_copy(update={**totals, "budget": settings.budget})
        write_record(folder / RESULT, result)
    return result
