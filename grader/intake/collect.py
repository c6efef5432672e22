"""From a download to submitted/STUDENT/ASSIGNMENT/."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.course import CONFIG_FILE, Course
from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.deadlines import Schedule
from grader.gradebook.late_policy import Deadlines
from grader.gradebook.receipts import Receipt, System, load_receipts, save_receipts
from grader.intake.attempts import Outcome, Shelf
from grader.intake.download import read_download
from grader.intake.enrolment import Enrolment, enrol, label, record_students
from grader.intake.identities import Registry
from grader.intake.sheets import Sheet, kept_roster, read_sheet
from grader.intake.uploads import Context


@dataclass(frozen=True)
class Collected:
    student: str
    name: str
    outcome: Outcome
    earlier_attempts: int


@dataclass(frozen=True)
class Collection:
    system: System
    students: list[Collected]
    missing: list[str]  # on the roster, with nothing handed in
    unmatched: list[str]  # files that belong to no student
    clutter: int  # files that an operating system or the LMS added
    warnings: list[str]


def collect(
    course: Course, assignment: str, path: Path | str, roster: Path | str | None = None
) -> Collection:
    """File each student's work from `path`: an LMS's download or a plain folder, zipped or not."""
    assignment, path = course.require(assignment), Path(path)
    _refuse_own_folders(course, path)
    settings = Deadlines.of(course)
    sheet = read_sheet(Path(roster)) if roster else None
    with course.lock(), course.gradebook() as gradebook, _scratch(course) as scratch:
        everyone = {name: load_receipts(course, name) for name in course.assignments()}
        download = read_download(path, _context(course, assignment, everyone, sheet), scratch)
        receipts = everyone.pop(assignment)
        registry = Registry(receipts, list(everyone.values()), gradebook.students)
        enrolment = enrol(download, sheet, receipts, registry)

        # From here on each step can be repeated, so a run that is cut short is mended by the next.
        students = []
        for handle, student in sorted(enrolment.ids.items(), key=lambda pair: pair[1]):
            archive = attempts_dir(course, assignment) / student
            shelf = Shelf(course.submitted_dir(student, assignment), archive, settings.zone)
            outcome = shelf.file(download.attempts[handle], receipts[student])
            earlier = len(list(shelf.earlier.glob("*")))
            students.append(Collected(student, receipts[student].name, outcome, earlier))
        save_receipts(course, assignment, receipts)
        record_students(gradebook, enrolment)
        if sheet:
            write_atomically(kept_roster(course, assignment), sheet.path.read_bytes())
        extensions = Schedule(course, gradebook, assignment).extensions

    missing = [
        label(student, receipts[student].name)
        for student in sorted(enrolment.people)
        if not course.submitted_dir(student, assignment).exists()
    ] + enrolment.unplaced
    warnings = [*(sheet.notes if sheet else []), *_warnings(students, enrolment, settings)]
    warnings += [e.problem for e in extensions if e.problem]
    return Collection(
        download.system, students, missing, download.strays, download.clutter, warnings
    )


def attempts_dir(course: Course, assignment: str) -> Path:
    return course.state_dir / "attempts" / assignment


def _refuse_own_folders(course: Course, path: Path) -> None:
    submitted = (course.root / course.directory.submitted_directory).resolve()
    if submitted.is_relative_to(path.resolve()):
        raise GraderError(
            f"{path} is or holds the course's own {submitted.name}/: collect the download "
            "itself, or run `grader grade` if the work is already in place."
        )


@contextmanager
def _scratch(course: Course) -> Iterator[Path]:
    """Beside submitted/, so that moving an attempt there is a single rename."""
    folder = course.state_dir / "collecting"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _context(
    course: Course, assignment: str, everyone: dict[str, dict[str, Receipt]], sheet: Sheet | None
) -> Context:
    handles = {receipt.handle for receipts in everyone.values() for receipt in receipts.values()}
    for person in sheet.people if sheet else []:
        handles.update(person.logins)
    notebooks = frozenset(path.stem for path in course.source_dir(assignment).glob("*.ipynb"))
    return Context(assignment, notebooks, frozenset(handles), frozenset(everyone) - {assignment})


def _warnings(
    students: list[Collected], enrolment: Enrolment, settings: Deadlines
) -> Iterator[str]:
    yield from enrolment.warnings
    receipts = {label(s.student, s.name): enrolment.receipts[s.student] for s in students}
    for who, receipt in receipts.items():
        yield from (f"{who}: {remark}" for remark in receipt.remarks)
    if older := [label(s.student, s.name) for s in students if s.outcome == "older"]:
        yield f"Later work was collected before, and still counts, for {', '.join(older)}."
    if late := [who for who, receipt in receipts.items() if receipt.marked_late]:
        yield f"Canvas marks as LATE, with no time and so with no penalty: {', '.join(late)}."
    if not settings.timezone and any(receipt.timezone for receipt in receipts.values()):
        yield (
            "The LMS's times were read as UTC: if its clock shows another zone, set "
            f"c.Deadlines.timezone in {CONFIG_FILE} and collect again."
        )
