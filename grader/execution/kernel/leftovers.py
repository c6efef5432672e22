"""Settings of the process that one cell can leave changed for the next."""

import contextlib
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from grader.execution import frameworks
from grader.execution.frameworks.framework import Framework, Setting


class Leftovers:
    def __init__(self) -> None:
        self._settings = _settings()
        self._saved = self._now()
        # Of the settings that are lists, the entries that libraries have added or removed.
        self._theirs: dict[str, list[Any]] = defaultdict(list)

    def changed(self) -> list[str]:
        return [name for name, value in self._now().items() if self._differs(name, value)]

    def undo(self) -> None:
        for name in self.changed():
            with contextlib.suppress(OSError):
                self._settings[name][1](self._saved[name])

    @contextlib.contextmanager
    def accepting(self, is_accepted: Callable[[], bool]) -> Iterator[None]:
        """Take the block's changes for a library's own, which are neither named nor undone."""
        before = self._now()
        try:
            yield
        finally:
            for name, after in self._now().items() if is_accepted() else ():
                if name in before and after != before[name]:
                    self._accept(name, before[name], after)

    def follow(self, framework: Framework) -> None:
        self._settings |= framework.settings()
        self._saved = self._now() | self._saved

    def _accept(self, name: str, before: Any, after: Any) -> None:
        undisturbed = not self._differs(name, before)
        if isinstance(after, list):
            added = [entry for entry in after if entry not in before]
            moved = [*added, *(entry for entry in before if entry not in after)]
            self._theirs[name] += moved
            self._saved[name] = added + [entry for entry in self._saved[name] if entry not in moved]
        if undisturbed:
            self._saved[name] = after

    def _differs(self, name: str, value: Any) -> bool:
        saved = self._saved[name]
        if theirs := self._theirs[name]:
            value, saved = ([e for e in entries if e not in theirs] for entries in (value, saved))
        return bool(value != saved)

    def _now(self) -> dict[str, Any]:
        return {name: _read(get) for name, (get, _) in list(self._settings.items())}


def _read(get: Callable[[], Any]) -> Any:
    try:
        return get()
    except Exception:  # the working folder was removed, or a library's function
        return None


def _settings() -> dict[str, Setting]:
    settings: dict[str, Setting] = {
        "the working folder": (os.getcwd, os.chdir),
        "the warning filters": (lambda: list(warnings.filters), _set_filters),
        "the recursion limit": (sys.getrecursionlimit, sys.setrecursionlimit),
        "the import path": (lambda: list(sys.path), lambda old: setattr(sys, "path", list(old))),
        "the environment variables": (_environment, _set_environment),
    }
    for framework in frameworks.loaded():
        settings |= framework.settings()
    return settings


def _set_filters(filters: list[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]


def _environment() -> list[tuple[bytes, bytes]]:
    return sorted(os.environ._data.items())  # type: ignore[attr-defined]  # decoding is slow


def _set_environment(variables: list[tuple[bytes, bytes]]) -> None:
    os.environb.clear()
    os.environb.update(variables)
