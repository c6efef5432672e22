"""Saying how a result differs from the expected one, and finding out why by trying the answer.

A hint must be true of the answer. So it comes from a *telltale*: a small input on which each known
mistake gives a value of its own. What no telltale explains gets no hint.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.kit.checking import libraries
from grader.kit.checking.values import close, diagnose
from grader.kit.diagnosis import Diagnosis

_MOST_SHOWN = 6  # feedback carries only so many numbers


@dataclass(frozen=True)
class Telltale:
    """`otherwise` is for any other wrong value, given that the telltales before this one passed."""

    arguments: tuple[Any, ...]
    right: Any
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    otherwise: str = ""
    rtol: float = 1e-4


def telltale_hint(run: Callable[..., Any], telltales: Iterable[Telltale]) -> str | None:
    """The hint of the first telltale that `run` gets wrong, which may be empty. None if none."""
    for telltale in telltales:
        got = attempt(run, *telltale.arguments)
        if got is not None and not close(got, telltale.right, telltale.rtol, 0):
            return diagnose(got, telltale.mistakes, telltale.otherwise, telltale.rtol, 0)
    return None


def attempt(run: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a follow-up experiment as float64, or None if it has none."""
    try:
        result = run(*arguments)
        libraries.wait()
        return None if result is None else floats(result)
    except Exception:
        return None


def gives(expected: Any, run: Callable[..., Any], *arguments: Any, atol: float = 1e-6) -> bool:
    got = attempt(run, *arguments)
    return got is not None and close(got, expected, atol=atol)


class Misuse(Exception):
    """An answer has called a check's own function wrongly. The argument is the diagnosis."""


@contextmanager
def telling_misuse() -> Iterator[None]:
    """Around the call of an answer, since an assert that fails inside it counts as its crash."""
    try:
        yield
    except Misuse as error:
        raise AssertionError(*error.args) from None


def first_true(hints: Mapping[str, Any]) -> str:
    return next((hint for hint, holds in hints.items() if holds), "")


def floats(values: Any) -> np.ndarray:
    return np.asarray(libraries.to_numpy(values), "float64")


def mismatch(what: str, got: Any, expected: Any, hint: str | None = "") -> Diagnosis:
    """The shapes if they differ, or else the values: all of a few, or the worst of many."""
    got, expected = floats(got), floats(expected)
    if got.shape != expected.shape:
        return Diagnosis(f"{what} has shape {got.shape}", f"{expected.shape}", hint or "")
    if got.size <= _MOST_SHOWN:
        mine, wanted = _told_apart(got, expected)
        return Diagnosis(f"{what} is {mine}", wanted, hint or "")
    with np.errstate(all="ignore"):
        gaps = np.abs(got - expected) / (
            np.abs(got) + np.abs(expected) + 1e-3 * np.abs(expected).max()
        )
    place = np.unravel_index(
        np.where(got == expected, 0, np.nan_to_num(gaps, nan=np.inf)).argmax(), got.shape
    )
    mine, wanted = _told_apart(got[place], expected[place])
    return Diagnosis(f"{what} holds {mine} at {shown(place)}", wanted, hint or "")


def shown(values: Any, digits: int = 4) -> str:
    """A number or an array as one would type it."""
    values = floats(values)
    if values.ndim:
        items = [shown(item, digits) for item in values]
        return str(items).replace("'", "")
    is_whole = abs(values) < 1e12 and values == np.round(values)
    return f"{values + 0.0:.0f}" if is_whole else f"{values:.{digits}g}"


def _told_apart(got: Any, expected: Any) -> tuple[str, str]:
    pairs = [(shown(got, digits), shown(expected, digits)) for digits in (5, 8, 12, 16)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
