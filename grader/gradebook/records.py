"""Our own record of each graded submission, kept beside nbgrader's gradebook."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from grader.course import Course
from grader.gradebook.stored import DamagedFile, FileFormat
from grader.marks import Marks, Status


@dataclass
class Record:
    status: Status
    marks: Marks = field(default_factory=Marks)
    submitted: str = ""  # digest of the submitted folder
    attempt: str = ""  # digest of the last folder that was readable: the one in autograded/
    tests: str = ""  # the blueprint's digest
    marker: str = ""  # the marker's digest: tests, settings and software
    autograded: str = ""  # digest of the notebooks in autograded/
    timestamp: str | None = None  # of that attempt; ISO 8601, UTC
    timestamp_problem: str = ""
    stale_marks: list[str] = field(default_factory=list)  # manual marks on an earlier attempt


# Format 2 added a diagnosis to each cell's mark, which a mark without one takes from its message.
# Format 3 added the share of a key that a cell got right.
_FILE = FileFormat(Record, "grade again", migrations=[dict, dict])
FORMAT = _FILE.version


def load_record(course: Course, assignment: str, student: str) -> Record | None:
    with suppress(DamagedFile):  # grading the submission again makes a new one
        return _FILE.read(record_path(course, assignment, student))
    return None


def save_record(course: Course, assignment: str, student: str, record: Record) -> None:
    _FILE.write(record_path(course, assignment, student), record)


def record_path(course: Course, assignment: str, student: str) -> Path:
    return course.state_dir / "records" / assignment / f"{student}.json"
