"""Students' answers, from our records and from autograded/, whoever graded them."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from grader.assignment.form import Form, Question
from grader.course import Course
from grader.gradebook.records import load_record, record_path
from grader.kit.cells import Cell
from grader.marks import QuestionMark

T = TypeVar("T")
Cells = list[dict[str, Any]]


def file_version(path: Path | str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns


class ClassWork:
    """It remembers what it has read, until grading replaces the file."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self._known: dict[tuple[str, ...], tuple[Path, tuple[int, ...], Any]] = {}

    def recorded(self, student: str) -> dict[str, QuestionMark]:
        """Empty for work that plain nbgrader graded."""

        def read() -> dict[str, QuestionMark]:
            record = load_record(self._course, self._assignment, student)
            return record.marks.questions if record else {}

        where = (self._course, self._assignment, student)
        return self._remember((student,), lambda: record_path(*where), read)

    def answer(self, student: str, form: Form, question: Question) -> str:
        if mark := self.recorded(student).get(question.key):
            return mark.answer

        def read() -> dict[str, str]:
            cells = map(Cell, self.notebook(student, form))
            return {cell.name: cell.source for cell in cells if cell.kind == "answer"}

        answers = self._remember((student, form.name), lambda: self._path(student, form), read)
        return answers.get(question.name, "")

    def notebook(self, student: str, form: Form) -> Cells:
        try:
            return list(json.loads(self._path(student, form).read_bytes())["cells"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return []

    def cells(self, student: str, form: Form, question: Question) -> Cells:
        """The answer with its outputs, and what the student added or changed below it."""
        cells = list(map(Cell, self.notebook(student, form)))
        at = next((i for i, c in enumerate(cells) if c.name == question.name), None)
        text = self.answer(student, form, question)
        if at is None:
            return [{"cell_type": "raw", "source": text}] if text else []
        found = [{**cells[at].node, "source": text}] if cells[at].kind == "answer" else []
        given = {slot.released.strip() for slot in form.slots}
        for cell in cells[at + 1 :]:
            is_own = cell.kind == "plain" and cell.source.strip() not in given
            if is_own and cell.source.strip():
                found.append(cell.node)
            elif (
                cell.kind in ("answer", "task") or cells[at].kind != "task" and cell.source.strip()
            ):
                break
        return found

    def likeness(self, student: str, form: Form, question: Question) -> tuple[str, int]:
        """A digest of all that is shown besides the answer's text, and the number of cells."""

        def read() -> tuple[str, int]:
            cells = self.cells(student, form, question)
            rest = [(Cell(cell).source.strip(), cell["cell_type"]) for cell in cells[1:]]
            outputs = (output for cell in cells for output in cell.get("outputs", []))
            shown = [{**output, "execution_count": 0} for output in outputs]
            seen = json.dumps([rest, shown, [cell.get("attachments") for cell in cells]])
            return hashlib.sha256(seen.encode()).hexdigest(), len(cells)

        key = (student, form.name, question.name)
        return self._remember(key, lambda: self._path(student, form), read)

    def _path(self, student: str, form: Form) -> Path:
        return self._course.autograded_dir(student, self._assignment) / f"{form.name}.ipynb"

    def _remember(
        self, key: tuple[str, ...], place: Callable[[], Path], read: Callable[[], T]
    ) -> T:
        path, known, value = self._known.get(key) or (place(), None, None)
        if (version := file_version(path)) != known:
            value = read()
            self._known[key] = path, version, value
        return value  # type: ignore[return-value]
