"""The error that users are meant to read."""


class InputError(ValueError):
    """Something the user gave cannot be used. The commands print the message and exit 2."""
