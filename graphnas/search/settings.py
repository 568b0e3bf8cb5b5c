"""How to search."""

import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from graphnas.errors import InputError
from graphnas.search.strategies.catalogue import STRATEGIES

DEFAULT_BUDGET = 600.0
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_AMOUNT = r"(\d+(?:\.\d*)?|\.\d+)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|$)\s*"


class SearchSettings(BaseModel):
    """A search ends after `samples` children or `budget` seconds, whichever is first; with neither, in ten minutes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    strategy: str = "surrogate"
    samples: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    budget: Annotated[float, Field(gt=0, le=365 * 86400)] | None = None
    top_k: Annotated[int, Field(ge=1, le=100)] | None = None
    repeats: Annotated[int, Field(ge=0, le=1000)] | None = None
    """Retrainings of each of the `top_k` best children. Unless given, these and `seeds` grow with the search."""
    seeds: Annotated[int, Field(ge=1, le=1000)] | None = None
    """Fresh seeds behind the winner's test score."""
    window: Annotated[int, Field(ge=1, le=4096)] | None = None
    """Trial i is proposed knowing the rewards up to trial i − window."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    child_epochs: PositiveInt | None = None
    child_patience: NonNegativeInt | None = None
    """These shorten the children only. Finalists train in full."""
    thrifty: bool = True
    """Whether the strategies beyond the paper's weigh cost and stop poor children early."""
    cuts: dict[NonNegativeInt, NonNegativeInt] = {}
    """To replay a search whose budget cut children short: the epochs that each of those trials got."""

    @field_validator("strategy")
    @classmethod
    def _known(cls, name: str) -> str:
        if name.lower() not in STRATEGIES:
            raise ValueError(f"not one of {', '.join(STRATEGIES)}")
        return name.lower()

    @model_validator(mode="before")
    @classmethod
    def _ends(cls, fields: dict[str, Any]) -> dict[str, Any]:
        is_endless = fields.get("samples") is None and fields.get("budget") is None
        return {**fields, "budget": DEFAULT_BUDGET} if is_endless else fields

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


def parse_duration(text: str) -> float:
    """Seconds in `90`, `90s`, `10 min` or `1h30m`."""
    spelled = text.strip().lower()
    amounts = re.findall(_AMOUNT, spelled) if len(spelled) < 100 and re.fullmatch(f"(?:{_AMOUNT})+", spelled) else []
    if not amounts or (len(amounts) > 1 and not amounts[-1][1]):
        raise InputError(f"--budget takes a time such as 90s, 10m or 1h30m, not {text!r}")
    return sum(float(number) * _UNITS[unit[:1] or "s"] for number, unit in amounts)
