"""What Formgrader lists: who is graded, when work is due and came in, and totals after penalties.

Each function stands in for the method of `NbGraderAPI` of its name, which it gets as `stock`.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any

from dateutil.tz import gettz
from nbgrader.api import SubmittedAssignment
from sqlalchemy import select

from grader.course import Course
from grader.errors import GraderError
from grader.formgrader.corrections import Correction, Corrections, find_corrections
from grader.gradebook.deadlines import Schedule
from grader.gradebook.records import load_record
from grader.gradebook.results import is_resubmitted
from grader.gradebook.timestamps import read_stamp

Row = dict[str, Any]
STAND_INS: dict[str, Callable[..., Any]] = {}


def _stands_in(function: Callable[..., Any]) -> Callable[..., Any]:
    STAND_INS[function.__name__] = function
    return function


def course_of(api: Any) -> Course:
    return Course(api.config, api.coursedir)


def zone_of(api: Any) -> tuple[tzinfo, str]:
    """The course's zone and its name, or else the one that it has given Formgrader."""
    name = api.config.get("Deadlines", {}).get("timezone") or api.timezone
    zone = gettz(name) if name else None
    return (zone, name) if zone else (UTC, "UTC")


def unreadable_work(course: Course, assignment: str) -> dict[str, str]:
    """By student, why their work has no marks, and so no place in the gradebook."""
    records = {s: load_record(course, assignment, s) for s in course.submitters(assignment)}
    return {
        student: "; ".join(record.marks.notes) or "no notebook was handed in"
        for student, record in records.items()
        if record and record.status in ("unreadable", "missing")
        if not is_resubmitted(course, assignment, student, record)
    }


@_stands_in
def get_submitted_timestamp(
    stock: Any, api: Any, assignment_id: str, student_id: str
) -> datetime | None:
    with suppress(OSError):
        stamp, _ = read_stamp(course_of(api).submitted_dir(student_id, assignment_id))
        return datetime.fromisoformat(stamp) if stamp else None
    return None


@_stands_in
def get_autograded_students(stock: Any, api: Any, assignment_id: str) -> set[str]:
    """By what the files hold, where nbgrader goes by their timestamp alone."""
    course, graded = course_of(api), set()
    query = select(SubmittedAssignment.student_id).where(SubmittedAssignment.name == assignment_id)
    with api.gradebook as gradebook:
        entered = gradebook.db.scalars(query).all()
    records = {student: load_record(course, assignment_id, student) for student in entered}
    for student, record in records.items():
        if (
            record
            and record.status == "graded"
            and course.autograded_dir(student, assignment_id).is_dir()
        ):
            graded |= set() if is_resubmitted(course, assignment_id, student, record) else {student}
    unknown = {student for student, record in records.items() if not record}
    return graded | (stock(api, assignment_id) & unknown if unknown else set())


@_stands_in
def get_submission(
    stock: Any,
    api: Any,
    assignment_id: str,
    student_id: str,
    ungraded: Any = None,
    students: Any = None,
) -> Row | None:
    if ungraded is not None:  # for `get_submissions`, which mends all rows at once
        return stock(api, assignment_id, student_id, ungraded, students)
    if students is None:  # nbgrader would work out every student's total, for one name
        with api.gradebook as gradebook:
            students = {
                s.id: {"first_name": s.first_name, "last_name": s.last_name}
                for s in gradebook.students
            }
    row = stock(api, assignment_id, student_id, None, students)
    return row and _mend_submissions(api, assignment_id, [row])[0]


@_stands_in
def get_submissions(stock: Any, api: Any, assignment_id: str) -> list[Row]:
    return _mend_submissions(api, assignment_id, stock(api, assignment_id))


@_stands_in
def get_notebook_submissions(
    stock: Any, api: Any, assignment_id: str, notebook_id: str
) -> list[Row]:
    found = _corrections(api, assignment_id)
    rows = stock(api, assignment_id, notebook_id)
    return [_corrected(row, found.of(row["student"], notebook_id)) for row in rows]


@_stands_in
def get_student_notebook_submissions(
    stock: Any, api: Any, student_id: str, assignment_id: str
) -> list[Row]:
    found, rows = _corrections(api, assignment_id), stock(api, student_id, assignment_id)
    return [_corrected(row, found.of(student_id, row["name"])) for row in rows]


@_stands_in
def get_students(stock: Any, api: Any) -> list[Row]:
    return _mend_students(api, stock(api))


@_stands_in
def get_student(stock: Any, api: Any, student_id: str, submitted: Any = None) -> Row | None:
    row = stock(api, student_id, submitted)
    return row and _mend_students(api, [row])[0]


@_stands_in
def get_notebooks(stock: Any, api: Any, assignment_id: str) -> list[Row]:
    found = _corrections(api, assignment_id)
    return [_averaged(row, found, row["name"]) for row in stock(api, assignment_id)]


@_stands_in
def get_assignment(stock: Any, api: Any, assignment_id: str, released: Any = None) -> Row | None:
    if not (row := stock(api, assignment_id, released)):
        return None
    due = datetime.fromisoformat(row["duedate"]) if row["duedate"] else None
    with suppress(GraderError), api.gradebook as gradebook:  # the page's notice gives the fault
        due = Schedule(course_of(api), gradebook, assignment_id).due
    _averaged(row, _corrections(api, assignment_id))
    zone, name = zone_of(api)
    local = due and due.replace(tzinfo=UTC).astimezone(zone)
    # By name, since an offset would be wrong for a date that is moved past a change of the clocks.
    return row | {
        "duedate": due and due.isoformat(),
        "display_duedate": local and local.strftime(api.timestamp_format),
        "duedate_notimezone": local and local.replace(tzinfo=None).isoformat(),
        "duedate_timezone": "+0000" if name == "UTC" else name,
    }


def _in_plain_words(stock: Any, api: Any, *arguments: Any, **options: Any) -> Row:
    """A refusal of ours says all that there is to say, and needs no traceback."""
    outcome = stock(api, *arguments, **options)
    log = re.sub(r"\x1b\[[0-9;]*m", "", outcome.get("log", ""))
    _, is_ours, message = outcome.get("error", "").rpartition(".NbGraderException: ")
    if is_ours and "GraderError" in outcome["error"] and "[ERROR]" in log:
        outcome["error"], log = message.strip(), log.rpartition("[ERROR]")[0]
    log = re.sub(r"(?m)^\[INFO\] ", "", log).replace("[WARNING]", "Warning:")
    return outcome | {"log": log}


STAND_INS |= dict.fromkeys(
    ["generate_assignment", "autograde", "generate_feedback"], _in_plain_words
)


def _mend_submissions(api: Any, assignment: str, rows: list[Row]) -> list[Row]:
    found, zone = _corrections(api, assignment), zone_of(api)[0]
    is_whole = all(row["autograded"] or not row["submitted"] for row in rows)
    unreadable = {} if is_whole else unreadable_work(course_of(api), assignment)
    for row in rows:
        if row["autograded"]:
            _corrected(row, found.of(row["student"]))
        if row["timestamp"]:
            local = datetime.fromisoformat(row["timestamp"]).replace(tzinfo=UTC).astimezone(zone)
            row["display_timestamp"] = local.strftime(api.timestamp_format)
        row["unreadable"] = unreadable.get(row["student"])
    return rows


def _mend_students(api: Any, rows: list[Row]) -> list[Row]:
    with api.gradebook as gradebook:
        names = [assignment.name for assignment in gradebook.assignments]
    found = [_corrections(api, name) for name in names]
    return [
        _corrected(row, sum((each.of(row["id"]) for each in found), Correction())) for row in rows
    ]


def _corrected(row: Row, by: Correction) -> Row:
    raw = row["score"] + by.score
    row.update(raw_score=raw, late_penalty=by.penalty, score=max(0.0, raw - by.penalty))
    row["max_score"] = row["max_score"] and row["max_score"] + by.maximum
    return row


def _averaged(row: Row, found: Corrections, notebook: str = "") -> Row:
    each = [found.of(student, notebook) for student in found.by_student]
    row["average_score"] += sum(by.score - by.penalty for by in each) / (len(each) or 1)
    row["max_score"] += found.of("", notebook).maximum
    return row


def _corrections(api: Any, assignment: str) -> Corrections:
    with suppress(GraderError), api.gradebook as gradebook:  # the page's notice gives the fault
        return find_corrections(course_of(api), gradebook, assignment)
    return Corrections()
