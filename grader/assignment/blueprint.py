"""An assignment as its masters define it today, derived by nbgrader's own preprocessors."""

import contextlib
import copy
import hashlib
import json
import logging
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, ClearHiddenTests, SaveCells
from traitlets.utils.importstring import import_item

from grader.assignment.form import Form
from grader.course import Course
from grader.errors import GraderError
from grader.text import to_text

# nbgrader logs a cell's whole source before it raises; the exception says enough.
_QUIET = logging.Logger("quiet", logging.CRITICAL + 1)


@dataclass
class Blueprint:
    name: str
    notebooks: dict[str, Form]
    files: dict[str, bytes]

    @property
    def max_score(self) -> float:
        return sum((q.points for form in self.notebooks.values() for q in form.questions), 0.0)

    @cached_property
    def digest(self) -> str:
        """Changes with anything in the assignment that could change a mark. Prose cannot."""
        slots = [
            (name, slot.kind, slot.name, slot.points, slot.cell.source, sorted(slot.asks_for))
            for name, form in self.notebooks.items()
            for slot in form.slots
            if not slot.is_demo and (slot.is_code or slot.kind in ("answer", "task"))
        ]
        files = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([slots, files], sort_keys=True).encode()).hexdigest()

    @cached_property
    def imports(self) -> tuple[str, ...]:
        """The top-level packages that the assignment's own cells import."""
        pattern = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)
        slots = (slot for form in self.notebooks.values() for slot in form.slots if slot.is_code)
        return tuple(sorted({name for slot in slots for name in pattern.findall(slot.cell.source)}))


def load_blueprint(course: Course, assignment: str) -> Blueprint:
    name = course.require(assignment)
    folder = course.source_dir(name)
    masters = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    forms = {path.stem: _load_form(course, name, path) for path in masters}
    uses = Counter(question.name for form in forms.values() for question in form.questions)
    for form in forms.values():
        for question in form.questions:
            if uses[question.name] > 1:
                question.key = f"{form.name}/{question.name}"
    others = map(Path, utils.find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(others)}
    return Blueprint(name, forms, files)


def _load_form(course: Course, assignment: str, path: Path) -> Form:
    try:
        master = nbformat.reads(to_text(path.read_bytes())[0], as_version=4)
        with contextlib.chdir(course.root):  # headers and autotests are named relative to it
            graded, release = _preprocess(course, assignment, path, copy.deepcopy(master))
        return Form(path.stem, master, graded, release)
    except Exception as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0]
        raise GraderError(
            f"{path} is not a sound master ({cause}): `grader release {assignment}` names the cell."
        ) from error


def _preprocess(
    course: Course, assignment: str, path: Path, notebook: NotebookNode
) -> tuple[NotebookNode, NotebookNode]:
    """Run `generate_assignment`'s chain in memory, noting the notebook where it would be saved."""
    converter = GenerateAssignment(coursedir=course.directory, config=course.config, log=_QUIET)
    resources = {
        "nbgrader": {"notebook": path.stem, "assignment": assignment, "student": "."},
        "metadata": {"name": path.stem, "path": str(path.parent)},
    }
    graded = None
    checked = False
    for entry in converter.preprocessors:
        kind = import_item(entry) if isinstance(entry, str) else entry
        if graded is None and issubclass(kind, SaveCells | ClearHiddenTests):
            graded = copy.deepcopy(notebook)
        if issubclass(kind, SaveCells) or (checked and kind is CheckCellMetadata):
            continue  # the gradebook is the ledger's job, and one schema check is slow enough
        checked = checked or kind is CheckCellMetadata
        notebook, resources = kind(parent=converter, log=_QUIET)(notebook, resources)
    return graded or notebook, notebook
