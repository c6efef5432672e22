"""A page for each student and notebook.

Pages are built from the recorded marks alone, never from the executed notebook, which holds the
hidden tests and whatever the student's code printed. Flags are for the instructor, and stay out.
"""

import secrets
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from grader.assignment.blueprint import load_blueprint
from grader.course import Course
from grader.errors import GraderError
from grader.files import RECEIPTS, write_atomically
from grader.gradebook.results import load_results
from grader.marks import StudentResult
from grader.reporting.pages import render
from grader.text import short_text

_TIMESTAMP, _SECRET = RECEIPTS


def write_feedback(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> list[Path]:
    """Write the pages of everyone who handed work in, or of these students, and list them."""
    assignment = course.require(assignment)
    with course.lock():
        results = [r for r in load_results(course, assignment) if r.status != "missing"]
        results = [r for r in results if students is None or r.student in students]
        if all(result.status == "error" for result in results):
            raise GraderError(
                f"There is no graded work to give feedback on: run `grader grade {assignment}`."
            )
        notebooks = list(load_blueprint(course, assignment).notebooks)
        return [
            page for result in results for page in _write(course, assignment, notebooks, result)
        ]


def feedback_page(assignment: str, notebook: str, result: StudentResult) -> bytes:
    questions = [q for q in result.questions.values() if q.notebook == notebook]
    cells = [cell for question in result.questions.values() for cell in question.cells]
    unmarked = sum(cell.max_score for cell in cells if cell.score is None)
    shown = {"result": replace(result, flags=[]), "questions": questions, "unmarked": unmarked}
    return render("feedback.html", assignment=assignment, notebook=notebook, **shown)


def _write(
    course: Course, assignment: str, notebooks: list[str], result: StudentResult
) -> list[Path]:
    submitted = course.submitted_dir(result.student, assignment)
    folder = course.feedback_dir(result.student, assignment)
    files = {f"{name}.html": feedback_page(assignment, name, result) for name in notebooks}
    pages = [folder / name for name in files]
    # `nbgrader release_feedback` needs both files, and work from an LMS comes with no secret.
    # The secret names the page in the exchange, so a made-up one must be as hard to guess.
    files[_TIMESTAMP] = _read(submitted / _TIMESTAMP)
    files[_SECRET] = (
        _read(submitted / _SECRET) or _read(folder / _SECRET) or secrets.token_hex(64).encode()
    )
    for name, content in files.items():
        write_atomically(folder / name, content)
        # The exchange hands the page on with this mode, whatever the instructor's umask.
        (folder / name).chmod(0o664 if course.directory.groupshared else 0o644)
    return pages


def _read(path: Path) -> bytes:
    """A small text file's content, as nbgrader can decode it; empty if there is no such file."""
    return (short_text(path) or "").encode("ascii", errors="ignore")
