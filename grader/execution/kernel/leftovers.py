"""Settings of the process that one cell can leave changed for the next."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from grader.execution import frameworks
from grader.execution.frameworks.framework import Setting


class Leftovers:
    def __init__(self) -> None:
        self._saved = {name: (get, put, get()) for name, (get, put) in _settings().items()}

    def changed(self) -> list[str]:
        return [name for name, (get, _, value) in self._saved.items() if _read(get) != value]

    def undo(self) -> None:
        for name in self.changed():
            _, put, value = self._saved[name]
            with contextlib.suppress(OSError):
                put(value)


def _read(get: Callable[[], Any]) -> Any:
    try:
        return get()
    except OSError:  # the working folder was removed
        return None


def _settings() -> dict[str, Setting]:
    settings: dict[str, Setting] = {
        "the working folder": (os.getcwd, os.chdir),
        "the warning filters": (lambda: list(warnings.filters), _set_filters),
        "the recursion limit": (sys.getrecursionlimit, sys.setrecursionlimit),
        "the import path": (lambda: list(sys.path), lambda old: setattr(sys, "path", list(old))),
        "the environment variables": (lambda: dict(os.environ), _set_environment),
    }
    for framework in frameworks.loaded():
        settings |= framework.settings()
    return settings


def _set_filters(filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)
