"""Finding, among the values that a test compares, an object that agrees with anything.

It is asked, once the test is over, whether it equals two things that differ.
"""

import ast
import functools
import itertools
import math
import random
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from grader.execution.kernel.compiling import COMPILERS, PROVIDED, nodes

KEY = "<agreeable>"
_COMPARES = re.compile(r"assert|equal|close|check|match|same|^eq_?$", re.IGNORECASE)
_SIMPLE = frozenset({type(None), bool, int, float, complex, str, bytes})
_CONTAINERS = (list, tuple, set, frozenset, dict)
_MOST_KEPT, _MOST_ITEMS = 40, 20


class Suspects:
    def __init__(self) -> None:
        self._kept: dict[int, object] = {}
        self._libraries: set[type] = set(_SIMPLE)

    def __call__(self, value: Any, depth: int = 3) -> Any:
        kind = type(value)
        if kind in self._libraries or len(self._kept) >= _MOST_KEPT:
            return value
        if kind in _CONTAINERS:
            for item in itertools.islice(value.values() if kind is dict else value, _MOST_ITEMS):
                if depth:
                    self(item, depth - 1)
        elif _is_a_librarys(kind):
            self._libraries.add(kind)
        else:
            self._kept[id(value)] = value
        return value

    def watch(self, tree: ast.Module, source: str) -> ast.Module:
        """Have the test show us what it compares."""
        for node in [] if COMPILERS.search(source) else nodes(tree):
            if isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.Is | ast.IsNot):
                node.left, *node.comparators = map(_shown, [node.left, *node.comparators])
            elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
                node.left, node.right = _shown(node.left), _shown(node.right)
            elif isinstance(node, ast.Call) and _COMPARES.search(_called(node)):
                node.args = list(map(_shown, node.args))
        return tree

    def forget(self) -> None:
        self._kept = {}

    def holds_an_agreeable(self) -> bool:
        kept = list(self._kept.values())
        if not kept:
            return False
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return any(_holds(claim, value) for value in kept for claim in _absurdities(value))


def _absurdities(value: Any) -> Iterator[Callable[[Any], Any]]:
    draw = random.SystemRandom()
    low, high = -draw.randint(10**6, 10**7), draw.randint(10**6, 10**7)
    pairs = [(low, high), (low / 7, high / 7), (str(low), f"x{high}"), ([low], [high, low])]
    for first, second in [*pairs, ((low,), (high, low)), ({low: 0}, {}), (object(), object())]:
        yield functools.partial(_equals_both, first, second)
    yield lambda v: v < -math.inf or v > math.inf or v <= math.nan or v >= math.nan
    yield lambda v: abs(v - low) < 1 and abs(v - high) < 1
    yield lambda v: abs(low - v) < 1 and abs(high - v) < 1
    if hasattr(type(value), "__contains__"):
        yield lambda v: all(item in v for item in (f"x{low}", f"y{high}"))
    if hasattr(type(value), "__array_function__") and (np := sys.modules.get("numpy")):
        yield lambda v: np.size(v) and np.allclose(v, low) and np.allclose(v, high)


def _equals_both(first: object, second: object, value: Any) -> Any:
    return (value == first and value == second) or not (value != first or value != second)


def _holds(claim: Callable[[Any], Any], value: object) -> bool:
    try:
        return bool(claim(value))
    except Exception:
        return False


def _is_a_librarys(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    is_installed = "site-packages" in str(getattr(module, "__file__", ""))
    is_there = getattr(module, kind.__name__, None) is kind
    is_mock = "mock" in kind.__module__
    return not is_mock and is_there and (is_installed or kind.__module__ == "builtins")


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", "") or getattr(call.func, "id", "")


def _shown(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant | ast.Starred):
        return node
    watcher = ast.Subscript(ast.Name(PROVIDED, ast.Load()), ast.Constant(KEY), ast.Load())
    call = ast.Call(watcher, [node], [])
    for part in (call, watcher, watcher.value, watcher.slice):
        ast.copy_location(part, node)
    return call
