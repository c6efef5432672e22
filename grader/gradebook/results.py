"""The class's standing: our records, with the gradebook's word on every score and comment."""

import contextlib
from collections import defaultdict
from typing import Any

from nbgrader import api
from sqlalchemy import select

from grader.assignment.blueprint import Blueprint, load_blueprint
from grader.course import Course
from grader.files import content_digest, list_files
from grader.gradebook.backups import check_and_back_up
from grader.gradebook.deadlines import deadline_flags, late_penalties
from grader.gradebook.records import Record, load_record
from grader.marks import Flag, StudentResult

Rows = dict[str, dict[str, Any]]  # by student, then by NOTEBOOK/cell


def load_results(course: Course, assignment: str) -> list[StudentResult]:
    blueprint = load_blueprint(course, assignment)
    name = blueprint.name
    check_and_back_up(course)
    with course.gradebook() as gradebook:
        people = {row.id: row for row in gradebook.db.execute(select(api.Student.__table__))}
        grades, comments = (_rows(gradebook, table, name) for table in (api.Grade, api.Comment))
    penalties, late_flags = late_penalties(course, name), deadline_flags(course, name)
    submitters = set(course.submitters(name))

    results = []
    for student in sorted({*submitters, *people, *course.students()}):
        result = StudentResult(student=student, max_score=blueprint.max_score)
        fill_in_name(result, people.get(student))
        record = load_record(course, name, student)
        in_gradebook = student in grades or not blueprint.max_score
        if record and (in_gradebook if record.status == "graded" else student in submitters):
            _fill_in(result, record, grades[student], comments[student])
            result.late_penalty = penalties.get(student, 0.0) if result.status == "graded" else 0.0
            result.flags += _signs_of_age(course, blueprint, student, record)
        elif student in submitters:
            result.status = "error"
            result.notes.append("handed in, but not graded yet")
            cause = "the gradebook has lost its marks" if record else "not graded yet"
            result.flags.append(Flag("error", f"{cause}: run `grader grade {name}`"))
        result.flags += late_flags.get(student, [])
        results.append(result)
    return results


def fill_in_name(result: StudentResult, row: Any) -> None:
    for detail in ("first_name", "last_name", "email", "lms_user_id"):
        setattr(result, detail, getattr(row, detail, None) or "")


def _fill_in(
    result: StudentResult, record: Record, grades: dict[str, Any], comments: dict[str, Any]
) -> None:
    vars(result).update(vars(record.marks), status=record.status, timestamp=record.timestamp)
    stale, differing = [], []
    for question in result.questions.values():
        for cell in question.cells:
            key = f"{question.notebook}/{cell.name}"
            if (row := grades.get(key)) is None:
                continue
            if row.auto_score != cell.score and record.status == "graded":
                differing.append(cell.name)
            score = row.auto_score if row.manual_score is None else row.manual_score
            if score is not None or row.extra_credit:
                cell.score = (score or 0.0) + (row.extra_credit or 0.0)
            if key in record.stale_marks and row.needs_manual_grade:
                stale.append(cell.name)
        comment = comments.get(f"{question.notebook}/{question.name}")
        question.comment = (comment.manual_comment if comment else None) or ""
    if differing:
        text = f"the gradebook's score for {', '.join(differing)} is not the one that grading gave"
        result.flags.append(Flag("error", f"{text}, as in an older copy: run `grader grade`"))
    if stale:
        text = f"the manual mark on {', '.join(stale)} is from an earlier attempt: review it"
        result.notes.append(text)
        result.flags.append(Flag("manual-mark", text))
    if record.timestamp_problem:
        result.notes.append(record.timestamp_problem)
        result.flags.append(Flag("timestamp", record.timestamp_problem))


def _signs_of_age(course: Course, blueprint: Blueprint, student: str, record: Record) -> list[Flag]:
    if record.status == "error":
        return []
    changes = ["the tests"] if record.tests != blueprint.digest else []
    folder = course.submitted_dir(student, blueprint.name)
    with contextlib.suppress(OSError):
        files = list_files(folder, course.directory.ignore)
        if folder.is_dir() and record.submitted != content_digest(files):
            changes.append("the submission")
    remedy = f"run `grader grade {blueprint.name}`"
    return [Flag("error", f"{what} changed after grading: {remedy}") for what in changes]


def _rows(gradebook: api.Gradebook, kind: Any, assignment: str) -> Rows:
    table, handed_in, submission = kind.__table__, api.SubmittedNotebook, api.SubmittedAssignment
    names = api.Notebook.name.label("notebook"), api.BaseCell.name.label("cell")
    query = (
        select(table, submission.student_id, *names)
        .join(api.BaseCell, api.BaseCell.id == table.c.cell_id)
        .join(api.Notebook, api.Notebook.id == api.BaseCell.notebook_id)
        .join(api.Assignment, api.Assignment.id == api.Notebook.assignment_id)
        .join(handed_in, handed_in.id == table.c.notebook_id)
        .join(submission, submission.id == handed_in.assignment_id)
        .where(api.Assignment.name == assignment)
    )
    rows: Rows = defaultdict(dict)
    for row in gradebook.db.execute(query):
        rows[row.student_id][f"{row.notebook}/{row.cell}"] = row
    return rows
