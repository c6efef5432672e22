"""Finding and undoing a cell's changes to the checks and to the libraries that they rely on."""

import operator
import sys
from collections.abc import Container, Iterable
from types import FunctionType, ModuleType
from typing import Any

from grader.execution import frameworks

ALWAYS = ["builtins", "math", "warnings", *(n for f in frameworks.FRAMEWORKS for n in f.guarded)]
# Meant to be replaced, and so treated as settings or left alone.
HOOKS = {"showwarning", "formatwarning", "_showwarnmsg_impl", "excepthook", "displayhook", "_"}
_MISSING = object()


class Patches:
    def __init__(self, provided: Iterable[object]) -> None:
        ours = [
            n for n in sys.modules if n.startswith(("grader.kit", __package__, frameworks.__name__))
        ]
        ours = [name for name in ours if sys.modules[name].__name__ == name]  # no aliases
        modules = [sys.modules[name] for name in (*ALWAYS, *ours) if name in sys.modules]
        modules += [value for value in provided if isinstance(value, ModuleType)]
        owners: dict[str, Any] = {m.__name__: m for m in modules if m is not sys}
        for framework in frameworks.loaded():
            for path in framework.guarded_classes:
                owners[path.rpartition(".")[2]] = operator.attrgetter(path)(framework.library)
        self._ours = set(ours)
        for name in ours:
            classes = (
                value for value in vars(sys.modules[name]).values() if isinstance(value, type)
            )
            owners |= {f"{name}.{c.__name__}": c for c in classes if c.__module__ == name}
        self._saved = [(name, owner, dict(vars(owner))) for name, owner in owners.items()]
        self._codes = [
            (f"{name}.{key}", value, value.__code__)
            for name in ours
            for key, value in vars(sys.modules[name]).items()
            if isinstance(value, FunctionType)
        ]
        # The kit hands out its helpers on demand, so there an added name hides one too.
        self._kit = sys.modules.get("grader.kit")

    def undo(self, but: Container[str] = ()) -> list[str]:
        """Put back what was replaced, but for attributes of these names, and name it."""
        patched = []
        for name, owner, saved in self._saved:
            now = vars(owner)
            if len(now) == len(saved) and all(map(operator.is_, now.values(), saved.values())):
                continue
            for key, value in saved.items():
                # Libraries change their own data as they work; the kit has only constants.
                guarded = name in self._ours or callable(value) or isinstance(value, ModuleType)
                guarded = guarded and key not in HOOKS and (key not in but or name in self._ours)
                if guarded and now.get(key, _MISSING) is not value:
                    setattr(owner, key, value)
                    patched.append(f"{name}.{key}")
            if owner is self._kit:
                for key in now.keys() - saved.keys():
                    if now[key] is not sys.modules.get(f"{name}.{key}") and callable(now[key]):
                        delattr(owner, key)
                        patched.append(f"{name}.{key}")
        for name, function, code in self._codes:
            if function.__code__ is not code:
                function.__code__ = code
                patched.append(name)
        return patched
