"""An assignment as its masters define it today, derived by nbgrader's own preprocessors."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbgrader import utils

from grader.assignment.conversion import Conversion, convert_master, masters
from grader.assignment.form import Form
from grader.assignment.keys import keys_dir, load_keys
from grader.assignment.published import replace_published_keys
from grader.course import Course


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
            if not slot.is_skipped and (slot.is_code or slot.kind in ("answer", "task"))
        ]
        files = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        for form in self.notebooks.values():
            files |= {f"/{name}": hashlib.sha256(c).hexdigest() for name, c in form.keys.items()}
        return hashlib.sha256(json.dumps([slots, files], sort_keys=True).encode()).hexdigest()

    @cached_property
    def imports(self) -> tuple[str, ...]:
        """The top-level packages that the assignment's own cells import."""
        pattern = re.compile(r"^\s*(?:from|import)\s+(\w+)", re.MULTILINE)
        slots = (slot for form in self.notebooks.values() for slot in form.slots if slot.is_code)
        return tuple(sorted({name for slot in slots for name in pattern.findall(slot.cell.source)}))


def load_blueprint(course: Course, assignment: str) -> Blueprint:
    name = course.require(assignment)
    made = {path.stem: convert_master(course, name, path) for path in masters(course, name)}
    return assemble_blueprint(course, name, made)


def assemble_blueprint(course: Course, name: str, made: dict[str, Conversion]) -> Blueprint:
    folder = course.source_dir(name)
    forms = {stem: Form(stem, c.master, c.graded, c.release) for stem, c in made.items()}
    load_keys(forms.values(), keys_dir(course.root, name))
    replace_published_keys(course, name, forms.values())
    uses = Counter(question.name for form in forms.values() for question in form.questions)
    for form in forms.values():
        for question in form.questions:
            if uses[question.name] > 1:
                question.key = f"{form.name}/{question.name}"
    others = map(Path, utils.find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(others)}
    for conversion in made.values():
        files |= conversion.files
    return Blueprint(name, forms, files)
