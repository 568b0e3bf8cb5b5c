"""The experiments that have a section of their own, in the report's order.

Each module has `section(cells) -> Section` and `claims(cells) -> list[Claim]`. Only `claims` is called with no cells.
"""

from types import ModuleType

from bench.report import audit, estimators, search_curves, search_time, searchers, table3, train_size, transfer

REPORTS: dict[str, ModuleType] = {
    "table3": table3,
    "transfer": transfer,
    "train-size": train_size,
    "search-curves": search_curves,
    "search-time": search_time,
    "searchers": searchers,
    "audit": audit,
    "estimators": estimators,
}
