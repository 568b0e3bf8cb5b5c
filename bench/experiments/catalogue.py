"""The experiments that a profile can name.

Each module has `Settings`, its table of a profile, and `plan(settings, profile)`, which yields its cases.
"""

from types import ModuleType

from bench.experiments import audit, estimators, search_curves, search_time, searchers, table3, train_size, transfer

EXPERIMENTS: dict[str, ModuleType] = {
    "table3": table3,
    "transfer": transfer,
    "train-size": train_size,
    "search-curves": search_curves,
    "search-time": search_time,
    "searchers": searchers,
    "audit": audit,
    "estimators": estimators,
}
