"""Reading what an answer returned, and speaking of it without quoting it.

Diagnoses reach the student's feedback. An answer could return a hidden check's inputs as text,
so a message holds numbers, shapes and known type names, never the repr of a result.
"""

import numbers
import sys
from collections.abc import Mapping
from typing import Any

import mxnet as mx
import numpy as np

from grader.kit.diagnosis import Diagnosis


def describe(value: object) -> str:
    """A few words for any value: '0.58', 'None', 'an NDArray of shape (2, 3)', 'a list of 2'."""
    if value is None or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, numbers.Real):
        return f"{float(value):.6g}"
    if isinstance(value, mx.nd.NDArray):
        return f"an NDArray of shape {value.shape}"
    if isinstance(value, np.ndarray):
        return f"a NumPy array of shape {value.shape}"
    if type(value) in (list, tuple, dict, set):
        return f"a {type(value).__name__} of {len(value)}"  # type: ignore[arg-type]
    for kind in type(value).__mro__[:-1]:
        library = kind.__module__.partition(".")[0] in ("builtins", "mxnet", "numpy")
        if library and getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind:
            return f"an object of type {kind.__name__}"
    return "an object of another type"


def number(value: object, what: str = "the result") -> float:
    """`value` as a float, if it is a Python or NumPy number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    in_array = isinstance(value, mx.nd.NDArray | np.ndarray)
    hint = "has the value been taken out of its array?" if in_array else ""
    raise _wrong_kind(value, what, "a plain number", hint)


def array(value: object, what: str = "the result") -> np.ndarray:
    """A NumPy copy of `value`, if it is an NDArray."""
    if isinstance(value, mx.nd.NDArray):
        return value.asnumpy()
    raise _wrong_kind(value, what, "an NDArray")


def parts(value: object, *names: str) -> tuple[Any, ...]:
    """The items of `value`, if it is a tuple or list with one for each name."""
    if isinstance(value, tuple | list) and len(value) == len(names):
        return tuple(value)
    raise _wrong_kind(value, "the result", f"({', '.join(names)})")


def _wrong_kind(value: object, what: str, expected: str, hint: str = "") -> AssertionError:
    hint = "is a return missing?" if value is None else hint
    return AssertionError(Diagnosis(f"{what} is {describe(value)}", expected, hint))


def close(got: Any, expected: Any, rtol: float = 1e-4, atol: float = 1e-6) -> bool:
    """Whether two numbers or arrays agree in shape, and nearly in value. NaN is never close."""
    got, expected = _plain(got), _plain(expected)
    return got.shape == expected.shape and bool(np.allclose(got, expected, rtol, atol))


def diagnose(
    got: Any, mistakes: Mapping[str, Any], otherwise: str, rtol: float = 1e-4, atol: float = 1e-6
) -> str:
    """The hint of the first mistake that would have given `got`, or else `otherwise`."""
    hints = (hint for hint, value in mistakes.items() if close(got, value, rtol, atol))
    return next(hints, otherwise)


def _plain(value: Any) -> np.ndarray:
    return np.asarray(value.asnumpy() if isinstance(value, mx.nd.NDArray) else value, "float64")
