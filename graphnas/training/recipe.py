"""A recipe is a parsed description: a network, and the settings that train it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, ValidationError

from graphnas.errors import Fault, InputError
from graphnas.nn.network import Network

Rate = Annotated[float, Field(ge=0, lt=1)]
MAX_DEPTH, MAX_WIDTH = 256, 65_536
Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]


class Recipe(BaseModel, ABC):
    """The defaults are GraphNAS's for a child. Every field outside `structure` is a `key=value` setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    structure: ClassVar[tuple[str, ...]] = ()
    """The fields that `tokens` spells."""

    lr: float = Field(0.005, gt=0)
    weight_decay: float = Field(5e-4, ge=0)
    dropout: Rate = 0.6
    epochs: PositiveInt = 300
    patience: NonNegativeInt = 0
    balanced: bool = False
    """Whether the loss gives each class the same weight, rather than each node."""

    @abstractmethod
    def build(self, features: int, classes: int) -> Network:
        """A fresh network, drawn from torch's generator."""

    @abstractmethod
    def tokens(self) -> Sequence[object]:
        """The description's items ahead of the settings."""

    @property
    def description(self) -> str:
        """The tokens, then each setting that was given."""
        given = self.model_dump(exclude=set(self.structure), exclude_unset=True)
        return ",".join([*map(str, self.tokens()), *(f"{key}={str(value).lower()}" for key, value in given.items())])

    @classmethod
    def with_settings(cls, settings: Mapping[str, Any], **structure: Any) -> Self:
        known = [key for key in cls.model_fields if key not in cls.structure]
        if unknown := [key for key in settings if key not in known]:
            raise InputError(f"this model has no setting {unknown[0]!r}; it has {', '.join(known)}")
        try:
            return cls(**settings, **structure)
        except ValidationError as error:
            field, value, reason = Fault.of(error)
            raise InputError(f"{field}={value}: {reason}") from None


def split_description(description: str, overrides: Mapping[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The tokens and the settings, in lower case. Overrides other than None replace settings."""
    tokens, settings = [], {}
    for item in description.lower().translate(str.maketrans("", "", "[]'\"")).split(","):
        key, is_setting, value = (part.strip() for part in item.partition("="))
        if not is_setting:
            tokens.append(key)
        elif (key := key.replace("-", "_")) in settings:
            raise InputError(f"the description sets {key} twice")
        else:
            settings[key] = value
    return [token for token in tokens if token], settings | {k: v for k, v in overrides.items() if v is not None}
