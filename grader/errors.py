"""The error that users are meant to read."""


class GraderError(Exception):
    """Bad input or set-up. The message is one line: the cause, and what to do about it."""
