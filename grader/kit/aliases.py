"""The one table of names that have moved. It lies in the kit, as notebooks use some of them."""

import importlib
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

# Below `grader`, from a released name to today's: a module, or `module:name`.
MOVED = {
    "authoring.bundle_contents": "authoring.bundle.contents",
    "authoring.bundle_writing": "authoring.bundle.writing",
    "authoring.gradescope_assignment": "authoring.gradescope.assignment",
    "authoring.gradescope_results": "authoring.gradescope.results",
    "authoring.gradescope_run": "authoring.gradescope.run",
    "authoring.idle": "authoring.audit.idle",
    "authoring.known": "authoring.audit.known",
    "authoring.mutants": "authoring.audit.mutants",
    "authoring.mutations": "authoring.audit.mutations",
    "authoring.regions": "assignment.regions",
    "authoring.seeds": "authoring.audit.seeds",
    "authoring.survivors": "authoring.audit.survivors",
    "authoring.syntax:parse_cell": "kit.syntax:parse_cell",
    "authoring.trials": "authoring.audit.trials",
    "authoring.trials:Target": "retired:Target",
    "database": "gradebook.database",
    "execution.probe": "execution.sandbox.choice",
    "execution.runner:NOT_AS_AT_HOME": "retired:NOT_AS_AT_HOME",
    "execution.warm:FIXED": "execution.interpreter.launching:FIXED",
    "execution.warm:INHERITED": "execution.interpreter.launching:INHERITED",
    "execution.zygote:KIT": "execution.interpreter.preloading:KIT",
    "execution.zygote:NOT_IN_CHECKS": "execution.interpreter.preloading:NOT_IN_CHECKS",
    "execution.zygote:PRELOADABLE": "execution.interpreter.preloading:PRELOADABLE",
    "grading.blueprint": "assignment.blueprint",
    "grading.code": "kit.fitting.code",
    "grading.deadline_edits": "gradebook.deadline_edits",
    "grading.deadlines": "gradebook.deadlines",
    "grading.finding": "repair.finding",
    "grading.finding:CLUTTER": "files:CLUTTER",
    "grading.finding:RECEIPTS": "files:RECEIPTS",
    "grading.finding:TIMESTAMP": "files:TIMESTAMP",
    "grading.finding:content_digest": "files:content_digest",
    "grading.finding:list_files": "files:list_files",
    "grading.form": "assignment.form",
    "grading.form:SlotKind": "kit.cells:Kind",
    "grading.late_policy": "gradebook.late_policy",
    "grading.ledger": "gradebook.ledger",
    "grading.marker": "grading.pipeline",
    "grading.marker:AHEAD": "grading.batch:AHEAD",
    "grading.marker:Attempt": "grading.jobs:Attempt",
    "grading.marker:DEFAULT_EXCHANGES": "grading.environment.places:DEFAULT_EXCHANGES",
    "grading.marker:Item": "grading.batch:Item",
    "grading.marker:Marker": "grading.batch:Batch",
    "grading.marker:Result": "grading.batch:Result",
    "grading.marks": "marks",
    "grading.matching": "kit.fitting.matching",
    "grading.names": "gradebook.names",
    "grading.reading": "repair.reading",
    "grading.reading:decode": "retired:decode_notebook",
    "grading.receipts": "gradebook.receipts",
    "grading.receipts:read_state": "retired:read_state",
    "grading.receipts:write_state": "retired:write_state",
    "grading.records": "gradebook.records",
    "grading.repair": "repair.rebuilding",
    "grading.results": "gradebook.results",
    "grading.schema": "gradebook.schema",
    "grading.scoring:SHORTEST_SECRET_LINE": "retired:SHORTEST_SECRET_LINE",
    "grading.scoring:partial_credit": "grading.stock.endings:partial_credit",
    "grading.timestamps": "gradebook.timestamps",
    "intake.attempts:Attempt": "intake.attempts:Arrival",
    "intake.tables:decode": "retired:decode_table",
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
    "plugin:StampOutline": "assignment.conversion:StampOutline",
    "plugin:TrimTests": "assignment.conversion:TrimTests",
    "reporting.attention": "reporting.report.attention",
    "reporting.canvas_sheet": "reporting.exports.canvas_sheet",
    "reporting.class_statistics": "reporting.report.class_statistics",
    "reporting.export_files": "reporting.exports.files",
    "reporting.fingerprints": "reporting.report.fingerprints",
    "reporting.grade_column": "reporting.exports.grade_column",
    "reporting.lms_sheets": "reporting.exports.lms_sheets",
    "reporting.mistakes": "reporting.report.mistakes",
    "reporting.moodle_sheet": "reporting.exports.moodle_sheet",
    "reporting.similarity": "reporting.report.similarity",
    "reporting.spreadsheet": "reporting.exports.spreadsheet",
    "reporting.stock_export": "reporting.exports.stock_export",
    "reporting.totals": "reporting.exports.totals",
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

    def get_code(self, name: str) -> CodeType:  # for `python -m`
        run = f"import runpy; runpy.run_module({_MODULES[name]!r}, run_name='__main__')"
        return compile(run, name, "exec")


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
