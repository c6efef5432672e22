"""What `grader collect` learnt about each student's work, kept for the commands that follow."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from grader.course import Course
from grader.errors import GraderError
from grader.files import write_atomically

FORMAT = 1

System = Literal["canvas", "moodle", "blackboard", "brightspace", "folder"]


@dataclass
class Version:
    """One attempt that has been collected."""

    digest: str
    time: str = ""  # ISO 8601, on the LMS's local clock unless it has an offset
    serial: int = 0  # grows with each upload, where the LMS gives no time


@dataclass
class Receipt:
    system: System
    handle: str = ""  # the LMS's own name for the student, in this assignment at least
    name: str = ""
    email: str = ""
    logins: list[str] = field(default_factory=list)  # other ids, from the roster
    anonymous: bool = False
    versions: list[Version] = field(default_factory=list)  # the last one counts
    timezone: str = ""  # in which the LMS's clock was read
    marked_late: bool = False
    remarks: list[str] = field(default_factory=list)  # for the instructor
    reply_prefix: str = ""  # how the name of a file must begin to get back to this student


def load_receipts(course: Course, assignment: str) -> dict[str, Receipt]:
    students = read_state(_path(course, assignment)).get("students", {})
    return {
        student: Receipt(**{**fields, "versions": [Version(**v) for v in fields["versions"]]})
        for student, fields in students.items()
    }


def save_receipts(course: Course, assignment: str, receipts: dict[str, Receipt]) -> None:
    students = {student: asdict(receipt) for student, receipt in receipts.items()}
    write_state(_path(course, assignment), {"students": students})


def read_state(path: Path) -> dict[str, Any]:
    try:
        state = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        state = None
    if not isinstance(state, dict) or state.pop("format", None) != FORMAT:
        raise GraderError(
            f"{path} is damaged or from a newer grader: restore it from a backup, or upgrade."
        )
    return state


def write_state(path: Path, state: dict[str, Any]) -> None:
    if state != read_state(path):
        write_atomically(path, json.dumps({"format": FORMAT, **state}, indent=1, sort_keys=True))


def _path(course: Course, assignment: str) -> Path:
    return course.state_dir / "collected" / f"{assignment}.json"
