"""Groups of flags that several commands share, each reaching its command as one object."""

import functools
import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Allows annotations that only the type checker imports, which keeps `--help` quick."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def flag_group(name: str, build: Callable[..., Any], signature: inspect.Signature) -> Callable[[Command], Command]:
    """A decorator that swaps a command's keyword-only parameter `name` for the flags from which `build` makes it."""
    flags = [flag.replace(kind=inspect.Parameter.KEYWORD_ONLY) for flag in signature.parameters.values()]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def flagged(**arguments: Any) -> None:
            group = build(**{flag.name: arguments.pop(flag.name) for flag in flags})
            command(**arguments, **{name: group})

        parameters = [
            parameter
            for own in signature_of(command).parameters.values()
            for parameter in (flags if own.name == name else [own])
        ]
        flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return flagged

    return decorate
