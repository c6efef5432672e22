"""The kit's names that have moved, and that the notebooks of 1.0.0 still use."""

import importlib
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Below `grader`, from a released name to today's: a module, or `module:name`.
MOVED = {
    "kit.batches": "kit.weeks.loading.batches",
    "kit.checkpoints": "kit.weeks.devices.checkpoints",
    "kit.checks": "kit.checking.checks",
    "kit.clipping": "kit.weeks.clipping.cases",
    "kit.devices": "kit.weeks.devices",
    "kit.difference": "kit.checking.difference",
    "kit.module_checks": "kit.weeks.modules",
    "kit.module_checks:check_taken": "kit.weeks.modules.superseded:check_taken",
    "kit.modules": "kit.weeks.modules",
    "kit.modules:gradients": "kit.weeks.modules.superseded:gradients",
    "kit.names": "kit.hand_in.names",
    "kit.outline": "kit.hand_in.outline",
    "kit.rehearsal": "kit.hand_in.rehearsal",
    "kit.rehearsal:Failure": "kit.hand_in.rehearsal:CellError",
    "kit.review": "kit.hand_in.review",
    "kit.shares": "kit.weeks.devices.shares",
    "kit.spies": "kit.weeks.training.spies",
    "kit.spies:Run": "kit.weeks.training.spies:SpiedRun",
    "kit.steps": "kit.weeks.devices.steps",
    "kit.steps:Step": "kit.weeks.devices.steps:TrainingStep",
    "kit.tracebacks": "kit.checking.tracebacks",
    "kit.values": "kit.checking.values",
    "kit.verdicts": "kit.checking.verdicts",
}

_MODULES = {f"grader.{old}": f"grader.{new}" for old, new in MOVED.items() if ":" not in old}
_NAMES: dict[str, dict[str, str]] = {}  # by the module that an old path leads to today
for _old, _new in MOVED.items():
    if ":" in _old:
        _module, _name = f"grader.{_old}".split(":")
        _NAMES.setdefault(_MODULES.get(_module, _module), {})[_name] = f"grader.{_new}"


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name in _MODULES:
            return ModuleSpec(name, _SameModule())  # type: ignore[arg-type]
        spec = PathFinder.find_spec(name, path) if name in _NAMES else None
        if spec and spec.origin:
            spec.loader = _WithOldNames(name, spec.origin)
        return spec


class _SameModule:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_MODULES[module.__name__])


class _WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def moved(name: str) -> Any:
            if name not in _NAMES[self.name]:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new = _NAMES[self.name][name].partition(":")
            return getattr(importlib.import_module(home), new)

        vars(module)["__getattr__"] = moved
        super().exec_module(module)
        # Bound now, since the kernel guards only the names that a module holds.
        renamed = (old for old, new in _NAMES[self.name].items() if new.startswith(f"{self.name}:"))
        vars(module).update({name: moved(name) for name in renamed})
