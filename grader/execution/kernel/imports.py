"""Telling a library's import from the cell that set it off: what it changes is its own doing."""

import importlib._bootstrap
import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec
from typing import Any

libraries: list[str] = []  # the files and folders that modules are installed in; set in the zygote


def watch_imports(watch: Callable[[Callable[[], bool]], AbstractContextManager[None]]) -> None:
    """Enter `watch` around each import of a library that is not part of another.

    Its argument tells afterwards whether the import ran nothing but installed code.
    """
    bootstrap: Any = importlib._bootstrap  # every import ends here, and no public hook sees its end
    load = bootstrap._load_unlocked
    folders = tuple(os.path.join(path, "") for path in libraries)
    under_way: list[bool] = []

    def is_installed(spec: ModuleSpec) -> bool:
        origin = os.path.normpath(spec.origin or "") + os.sep
        return not spec.has_location or origin.startswith(folders)

    def load_watched(spec: ModuleSpec) -> Any:
        if threading.current_thread() is not threading.main_thread():
            return load(spec)
        if under_way:
            under_way.append(is_installed(spec))
            return load(spec)
        if not is_installed(spec):
            return load(spec)
        under_way.append(True)
        try:
            with watch(lambda: all(under_way)):
                return load(spec)
        finally:
            under_way.clear()

    # Under this name, `warnings` looks past the frame as it does past the rest of the machinery.
    load_watched.__code__ = load_watched.__code__.replace(co_filename=load.__code__.co_filename)
    bootstrap._load_unlocked = load_watched
