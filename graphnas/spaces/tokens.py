"""Checking the items of a description."""

from collections.abc import Collection

from graphnas.errors import InputError


def one_of(token: str, options: Collection[str], role: str) -> str:
    if token not in options:
        raise InputError(f"{token!r} is no {role}; choose from {', '.join(options)}")
    return token


def whole_number(token: str, most: int, role: str) -> int:
    if not (token.isdecimal() and len(token) < 10 and 1 <= int(token) <= most):
        raise InputError(f"{role} must be a whole number from 1 to {most}, not {token!r}")
    return int(token)
