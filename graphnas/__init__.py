"""Graph neural architecture search: `graphnas.search(data)` finds a model, and `graphnas.load(folder)` restores one."""

import importlib

# Loading a subpackage binds its name here, once. This one goes first, so that `search` stays the function.
importlib.import_module("graphnas.search")

from graphnas.api import Result, load, search  # noqa: E402
from graphnas.errors import InputError  # noqa: E402

__all__ = ["InputError", "Result", "load", "search"]
