"""How much a student is told, and when."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from nbgrader.api import SubmittedAssignment

from grader.course import Course
from grader.gradebook.deadlines import Schedule

FULL_ATTEMPTS = 3  # with no limit, the hidden checks could be learnt by trial


@dataclass(frozen=True)
class Disclosure:
    full: bool = False  # full feedback before the due date too
    attempts: int | None = None  # how many hand-ins get the most that is allowed
    hold: bool = False  # no full feedback for the due date's passing

    def gives_full(self, number: int, is_past_due: bool) -> bool:
        is_early = self.full and number <= (self.attempts or FULL_ATTEMPTS)
        return is_early or (is_past_due and not self.hold)

    @property
    def checked_attempts(self) -> int | None:
        return None if self.full else self.attempts


class DueDates:
    """As they stand now. Times are UTC, without a zone."""

    def __init__(self, course: Course, assignment: str, students: list[str]) -> None:
        self.of: dict[str, datetime] = {}
        with course.gradebook() as gradebook:
            schedule = Schedule(course, gradebook, assignment)
            self.zone, self.due = schedule.settings.zone, schedule.due
            self._grace = timedelta(minutes=schedule.policy.grace_minutes)
            rows = {row.student_id: row for row in schedule.submissions} if self.due else {}
            for student in students:
                row = rows.get(student) or SubmittedAssignment(student_id=student)
                if self.due:
                    self.of[student] = self.due + (schedule.extension(row) or timedelta())
            # An extension that fits two students is meant for one of them.
            self.doubts = [each.problem for each in schedule.extensions if len(each.students) > 1]

    def has_passed(self, student: str) -> bool:
        due = self.of.get(student)
        return due is not None and not self.doubts and now() > due + self._grace


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
