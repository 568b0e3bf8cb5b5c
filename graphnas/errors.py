"""The error that users are meant to read."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """Something the user gave cannot be used. The commands print the message and exit 2."""


class Fault(NamedTuple):
    """The first of a validation's complaints, in parts from which to word an `InputError`."""

    field: str
    value: Any
    reason: str

    @staticmethod
    def of(error: ValidationError) -> Fault:
        first = error.errors()[0]
        return Fault(".".join(map(str, first["loc"])), first["input"], first["msg"].removeprefix("Value error, "))
