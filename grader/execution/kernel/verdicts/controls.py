"""Wrong answers for a control, in the place of the student's for the length of one test."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

# It owes nothing to the student's answer or to the solution, and still takes part in arithmetic.
_WRONG = -7654.321


@contextmanager
def made_wrong(namespace: dict[str, Any], names: Sequence[tuple[str, bool]]) -> Iterator[None]:
    if not names:
        yield
        return
    before = dict(namespace)
    for name, is_called in names:
        namespace[name] = (lambda *_, **__: _WRONG) if is_called else _WRONG
    try:
        yield
    finally:
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)
