"""Grading a class: many submissions run at once, and this one thread writes down the results.

A submission's files, gradebook rows and record are each written whole, the record last. Whenever
a run is cut short, the next finds no matching record and grades that submission again.
"""

import dataclasses
import logging
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from grader.assignment.blueprint import load_blueprint
from grader.course import Course
from grader.errors import GraderError
from grader.execution.job import ExecutionError
from grader.gradebook.deadlines import apply_deadlines
from grader.gradebook.ledger import Ledger
from grader.gradebook.records import Record, save_record
from grader.gradebook.schema import sync_assignment
from grader.grading.pipeline import Marker
from grader.grading.submission import Submission
from grader.marks import Status

NO_SANDBOX = (
    "Students' code ran with NO SANDBOX, so it could read the solutions and your files. Grade on "
    "Linux with user namespaces or Landlock; c.Grader.sandbox = 'required' refuses to do without."
)


@dataclass
class Summary:
    statuses: Counter[Status] = field(default_factory=Counter)
    unchanged: int = 0  # of those, how many did not have to run again
    sandboxes: set[str] = field(default_factory=set)
    cell_seconds: float = 0.0
    warnings: list[str] = field(default_factory=list)


def grade_assignment(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    force: bool = False,
    scheduler: str | None = None,
    students: Collection[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Summary:
    blueprint = load_blueprint(course, assignment)
    name = blueprint.name
    chosen = [s for s in course.submitters(name) if students is None or s in students]
    summary = Summary()
    with course.lock(), Marker(course, blueprint, jobs, scheduler) as marker:
        if backup := sync_assignment(course, blueprint):
            summary.warnings.append(
                f"Removed cells had manual marks or comments; {backup} has them."
            )
        with course.gradebook() as gradebook:
            ledger = Ledger(gradebook, name)
            if not course.config.Autograde.get("create_student", True):
                for student in [student for student in chosen if not ledger.knows(student)]:
                    chosen.remove(student)
                    summary.warnings.append(
                        f"{student} is not in the gradebook, so was not graded."
                    )

            def finish(
                submission: Submission, record: Record, outputs: dict[str, bytes] | None
            ) -> None:
                _write_down(submission, ledger, record, outputs)
                summary.statuses[record.status] += 1
                summary.unchanged += outputs is None
                summary.cell_seconds += 0 if outputs is None else record.marks.seconds
                summary.sandboxes |= {record.marks.sandbox} - {""}
                if progress:
                    progress(summary.statuses.total(), len(chosen))

            pending = []
            for student in chosen:
                submission = Submission(course, blueprint, student)
                if not force and (record := submission.reusable_record(marker)):
                    finish(submission, record, None)
                else:
                    pending.append(student)
            if pending:
                marker.warm_up()
            submissions = (Submission(course, blueprint, student) for student in pending)
            for graded in marker.in_parallel(lambda each: _grade(each, marker), submissions):
                finish(*graded)
        apply_deadlines(course, name)
    if "none" in (marker.sandbox, *summary.sandboxes):
        summary.warnings.append(NO_SANDBOX)
    if not chosen:
        summary.warnings.append(f"Nothing to grade: there is no {course.submitted_dir('*', name)}.")
    return summary


def _grade(submission: Submission, marker: Marker) -> tuple[Submission, Record, dict[str, bytes]]:
    try:
        return submission, *submission.grade(marker)
    except GraderError:
        raise
    except (ExecutionError, OSError) as error:
        return submission, submission.failed(str(error)), {}
    except Exception as error:  # a bug of ours must not cost the rest of the class
        logging.getLogger("grader").debug("grading %s", submission.student, exc_info=True)
        return submission, submission.failed(f"{type(error).__name__}: {error}"), {}


def _write_down(
    submission: Submission, ledger: Ledger, record: Record, outputs: dict[str, bytes] | None
) -> None:
    """`outputs` is None for a submission that did not run again."""
    earlier = submission.earlier
    is_new_attempt = earlier is not None and earlier.attempt not in ("", record.attempt)
    submission.write_autograded(record, outputs or {})
    manual = ledger.enter(submission.student, record, outputs is not None, is_new_attempt)
    if is_new_attempt:
        record = dataclasses.replace(record, stale_marks=manual)
    if record != earlier:
        save_record(submission.course, submission.blueprint.name, submission.student, record)
