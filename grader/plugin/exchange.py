"""What we add to nbgrader's exchange, whichever plug-in provides it.

Each function is called in place of the `start` of one of its parts, and gets that as `start`.
"""

import fnmatch
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import temp_attrs

from grader.course import Course
from grader.errors import GraderError
from grader.files import every_file
from grader.sharing import staff_only

Start = Callable[[], Any]


def release_assignment(start: Start, part: Any, course: Course) -> Any:
    """release/ may be older than the gate, or have been added to by hand."""
    from grader.assignment.conversion import masters
    from grader.assignment.gate import Gate, Refused

    gate, name = Gate(course), course.directory.assignment_id
    released = {path.name for path in masters(course, name)}
    files = every_file(course.release_dir(name), course.directory.ignore, enter_links=True)
    for file, path in files.items():
        try:
            gate.admit_unchanged(course.shown(path), path.read_bytes(), file in released)
        except Refused as refusal:
            raise GraderError(
                f"Nothing was put into the exchange, because {refusal.finding} Run `grader release "
                f"{name}`, which writes that folder anew."
            ) from None
    return start()


def release_feedback(start: Start, part: Any, course: Course) -> Any:
    from grader.gradebook.term.due_dates import DueDates
    from grader.reporting.receipt import is_receipt
    from grader.reporting.returning import note_delivery

    directory, asked = course.directory, course.directory.student_id or "*"
    names = fnmatch.filter(course.assignments(), directory.assignment_id)
    held: set[str] = set()
    with course.lock():
        for name in names:
            extended = DueDates(course, name).running_extensions()
            held |= extended.keys()
            students = [
                student
                for student in course.submitters(name)
                if student == asked or fnmatch.fnmatch(student, asked)
                for page in course.feedback_dir(student, name).glob("*.html")
                if not is_receipt(page.read_bytes())
            ]
            for student in sorted(extended.keys() & students):
                part.log.warning(
                    "The page of %s is held back: their extension still runs.", student
                )
            note_delivery(course, name, set(students) - held)
    excluded = ",".join(filter(None, [directory.student_id_exclude, *sorted(held)]))
    with temp_attrs(directory, student_id_exclude=excluded):
        return start()


def collect(start: Start, part: Any, course: Course) -> Any:
    if isinstance(part, ExchangeCollect):
        _pass_over_impostors(part)
        copy = part.do_copy
        part.do_copy = lambda source, target: _copy_own_files(copy, Path(source), target, part.log)
    try:
        with staff_only(course.directory.groupshared):
            return start()
    finally:
        course.close_to_others()


def _pass_over_impostors(part: Any) -> None:
    """nbgrader warns of work under another account's name, and collects it all the same."""
    from grader.reporting.returning.exchange import why_not_theirs

    read, choose = part._path_to_record, part.init_src

    def read_ours(path: str) -> dict[str, Any]:
        record = read(path)
        if doubt := why_not_theirs(part, record["username"], Path(path)):
            part.log.warning("%s", doubt)
            record["username"] = ""  # so that it does not compete with the student's own
        return record

    def choose_ours() -> None:
        choose()
        part.src_records = [record for record in part.src_records if record["username"]]

    part._path_to_record, part.init_src = read_ours, choose_ours


def _copy_own_files(copy: Callable[[Path, str], None], source: Path, target: str, log: Any) -> None:
    """nbgrader follows links with the instructor's rights, so one could bring the master, or a
    classmate's work, into a student's submission."""
    with tempfile.TemporaryDirectory(prefix="grader-collecting-") as folder:
        # Judged in a copy, since the student can change the original at any moment.
        staged = Path(shutil.copytree(source, Path(folder, "work").resolve(), symlinks=True))
        for path in [path for path in staged.rglob("*") if path.is_symlink()]:
            if not (path.is_file() and path.resolve().is_relative_to(staged)):
                log.warning(
                    "%s is a link, and is not collected.", source / path.relative_to(staged)
                )
                path.unlink()
        copy(staged, target)
