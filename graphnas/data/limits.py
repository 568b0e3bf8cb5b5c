"""The largest input that is accepted."""

from graphnas.errors import InputError

LIMITS = {
    "nodes": 20_000_000,
    "edges": 200_000_000,
    "features": 100_000,
    "values": 1_000_000_000,
    "classes": 1_000,
    "bytes": 8_000_000_000,
}
"""`values` counts the stored feature values, and `bytes` one file after unpacking."""


def check_size(subject: object, **sizes: int) -> None:
    for what, size in sizes.items():
        if size > LIMITS[what]:
            raise InputError(f"{subject} is too large: {size:,} {what}, and the limit is {LIMITS[what]:,}.")
