"""The class's standing: our records, with the gradebook's word on every score and comment."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from nbgrader import api
from sqlalchemy import select

from grader.assignment.blueprint import Blueprint, load_blueprint
from grader.course import Course
from grader.files import content_digest, list_files
from grader.gradebook.backups import check_and_back_up
from grader.gradebook.deadlines import deadline_flags, late_penalties
from grader.gradebook.hand.sheets import MarkSheet, SheetFile, answer_digest
from grader.gradebook.receipts import load_receipts
from grader.gradebook.records import Record, load_record
from grader.gradebook.term.groups import for_person, share_results
from grader.gradebook.term.rulings import group_folders, load_rulings
from grader.gradebook.term.waivers import apply_waivers, earned, maximum
from grader.gradebook.timestamps import read_stamp
from grader.marks import Flag, HandMark, QuestionMark, StudentResult

Rows = dict[str, dict[str, Any]]  # by student, then by NOTEBOOK/cell
TEST_STUDENT = re.compile(r"(studenttest|teststudent)-\d+")  # of Canvas's Student View


def load_results(course: Course, assignment: str) -> list[StudentResult]:
    """One for each person. The members of a group share the result of its hand-in."""
    blueprint = load_blueprint(course, assignment)
    check_and_back_up(course)
    standings = Standings(course, blueprint)
    standings.add_warnings()
    return standings.by_person()


def load_hand_ins(course: Course, assignment: str) -> list[StudentResult]:
    """One for each id that has work or owes it: a group's work is there once, as it is marked."""
    results: dict[str, StudentResult] = {}
    for result in sorted(load_results(course, assignment), key=lambda r: bool(r.filed_under)):
        group = StudentResult(student=result.holder, first_name=result.group)
        results.setdefault(
            result.holder, for_person(result, group) if result.filed_under else result
        )
    return [results[holder] for holder in sorted(results)]


class Standings:
    """An assignment's results by the id under which work is filed, which may be a group's."""

    def __init__(
        self, course: Course, blueprint: Blueprint, students: Collection[str] | None = None
    ) -> None:
        """`students` limits the results to theirs and their groups'."""
        self._course, self.blueprint, name = course, blueprint, blueprint.name
        self.rulings = rulings = load_rulings(course, name)
        if students is not None:
            theirs = (group.ids for group in rulings.groups if set(group.ids) & set(students))
            students = set(students).union(*theirs)
        with course.gradebook() as gradebook:
            people = {row.id: row for row in gradebook.db.execute(select(api.Student.__table__))}
            self.grades, comments = (
                _rows(gradebook, table, name, students) for table in (api.Grade, api.Comment)
            )
        self.penalties = late_penalties(course, name) if self.grades else {}
        sheets = _sheets(course, name, self.grades)
        self._submitters = set(course.submitters(name))
        members = (member for group in rulings.groups for member in group.members)
        everyone = {*self._submitters, *people, *course.students(), *members}
        excused, max_score = (
            {*rulings.excused, *rulings.excused_in_lms},
            maximum(blueprint, rulings),
        )

        self.results: dict[str, StudentResult] = {}
        self.records: dict[str, Record] = {}  # of the results that rest on one
        for student in sorted(everyone if students is None else everyone & set(students)):
            result = StudentResult(student=student, max_score=max_score, excused=student in excused)
            self.results[student] = result
            fill_in_name(result, people.get(student))
            record, handed_in = load_record(course, name, student), student in self._submitters
            in_gradebook = student in self.grades or not blueprint.max_score
            if record and (in_gradebook if record.status == "graded" else handed_in):
                self.records[student] = record
                _fill_in(result, record, self.grades[student], comments[student], sheets)
                apply_waivers(result, rulings)
                if result.status == "graded":
                    result.late_penalty = self.penalties.get(student, 0.0)
            elif handed_in:
                result.status = "error"
                result.notes.append("handed in, but not graded yet")
                cause = "the gradebook has lost its marks" if record else "not graded yet"
                result.flags.append(Flag("error", f"{cause}: run `grader grade {name}`"))

    def add_warnings(self) -> None:
        """Those that take a look at every submitted file."""
        course, blueprint = self._course, self.blueprint
        late_flags = deadline_flags(course, blueprint.name)
        for student, result in self.results.items():
            if record := self.records.get(student):
                result.flags += _signs_of_age(course, blueprint, student, record)
            result.flags += late_flags.get(student, [])

    def by_person(self) -> list[StudentResult]:
        results, groups = self.results, self.rulings.groups
        if groups:
            receipts = load_receipts(self._course, self.blueprint.name)
            results = share_results(results, groups, self._submitters & results.keys(), receipts)
        # Work whose group has no known members stays in sight, under the group's id.
        unclaimed = {group.folder for group in groups if not group.members} & self._submitters
        not_people = group_folders(self._course) - unclaimed
        return [
            result
            for student, result in results.items()
            if student not in not_people
            if result.status != "missing" or not TEST_STUDENT.fullmatch(student)
        ]


def fill_in_name(result: StudentResult, row: Any) -> None:
    for detail in ("first_name", "last_name", "email", "lms_user_id"):
        setattr(result, detail, getattr(row, detail, None) or "")


def _fill_in(
    result: StudentResult,
    record: Record,
    grades: dict[str, Any],
    comments: dict[str, Any],
    sheets: dict[str, MarkSheet],
) -> None:
    vars(result).update(vars(record.marks), status=record.status, timestamp=record.timestamp)
    stale, differing = [], []
    for question in result.questions.values():
        comment = comments.get(place := f"{question.notebook}/{question.name}")
        question.comment = (comment.manual_comment if comment else None) or ""
        result.free_comments[place] = question.comment
        for cell in question.cells:
            key = f"{question.notebook}/{cell.name}"
            if (row := grades.get(key)) is None:
                continue
            if row.auto_score != cell.score and record.status == "graded":
                differing.append(cell.name)
            if (score := earned(row, cell.max_score)) is not None:
                cell.score = score
            is_stale = key in record.stale_marks and row.needs_manual_grade
            if row.manual_score is not None or row.extra_credit:
                is_stale = _add_grounds(result, question, key, row, sheets.get(key), is_stale)
            if is_stale:
                stale.append(cell.name)
            if row.manual_score is not None:
                result.flags += _doubts_of_manual_mark(row, cell.max_score, is_stale)
    if differing:
        text = f"the gradebook's score for {', '.join(differing)} is not the one that grading gave"
        result.flags.append(Flag("error", f"{text}, as in an older copy: run `grader grade`"))
    if stale:
        text = f"the manual mark on {', '.join(stale)} is from an earlier attempt: review it"
        result.notes.append(text)  # for exports: the page has words of its own
        result.flags.append(Flag("manual-mark", text))
    if record.timestamp_problem:
        result.notes.append(record.timestamp_problem)
        result.flags.append(Flag("timestamp", record.timestamp_problem))


def _doubts_of_manual_mark(row: Any, points: float, is_stale: bool) -> list[Flag]:
    mark = f"the manual mark of {row.manual_score:g} on {row.cell}"
    if row.manual_score > points:
        return [Flag("manual-mark", f"{mark} is above its points, and counts as {points:g}")]
    if row.needs_manual_grade and row.manual_score < (row.auto_score or 0) and not is_stale:
        text = f"{mark} is below the {row.auto_score:g} that its test now gives"
        return [Flag("manual-mark", f"{text}: clear it, or save it again to keep it")]
    return []


def _add_grounds(
    result: StudentResult,
    question: QuestionMark,
    key: str,
    row: Any,
    sheet: MarkSheet | None,
    is_stale: bool,
) -> bool:
    """Returns whether the mark is on an earlier attempt, which the desk can tell by the answer."""
    mark = HandMark(row.auto_score, row.manual_score, row.extra_credit or 0.0)
    result.hand_marks[key] = mark
    if sheet and (ruling := sheet.ruling(result.student, row.manual_score)):
        mark.items = [(item.points, item.text) for item in sheet.ticked(ruling)]
        mark.adjustment = ruling.adjustment if mark.items else 0.0
        mark.reason, mark.at = ruling.reason, ruling.at
        is_stale |= ruling.answer != answer_digest(question.answer)
        place = f"{question.notebook}/{question.name}"
        result.free_comments[place] = sheet.free_comment(ruling, result.free_comments[place])
    mark.is_stale = is_stale
    return is_stale


def _sheets(course: Course, assignment: str, grades: Rows) -> dict[str, MarkSheet]:
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for student, rows in grades.items():
        for key, row in rows.items():
            if row.manual_score is not None:
                scores[key][student] = row.manual_score
    return {key: SheetFile(course, assignment, *key.split("/")).read(scores[key]) for key in scores}


def is_resubmitted(course: Course, assignment: str, student: str, record: Record) -> bool:
    """Whether submitted/ has other files than were graded, or another time."""
    folder = course.submitted_dir(student, assignment)
    with contextlib.suppress(OSError):
        if not folder.is_dir():
            return False
        if record.submitted != content_digest(list_files(folder, course.directory.ignore)):
            return True
        is_timed_by_it = record.status == "graded" and record.attempt == record.submitted
        return is_timed_by_it and read_stamp(folder)[0] != record.timestamp
    return False


def _signs_of_age(course: Course, blueprint: Blueprint, student: str, record: Record) -> list[Flag]:
    if record.status == "error":
        return []
    changes = ["the tests"] if record.tests != blueprint.digest else []
    if is_resubmitted(course, blueprint.name, student, record):
        changes.append("the submission")
    remedy = f"run `grader grade {blueprint.name}`"
    return [Flag("error", f"{what} changed after grading: {remedy}") for what in changes]


def _rows(
    gradebook: api.Gradebook, kind: Any, assignment: str, students: Collection[str] | None
) -> Rows:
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
    if students is not None:
        query = query.where(submission.student_id.in_(students))
    rows: Rows = defaultdict(dict)
    for row in gradebook.db.execute(query):
        rows[row.student_id][f"{row.notebook}/{row.cell}"] = row
    return rows
