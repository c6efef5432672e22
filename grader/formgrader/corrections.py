"""How our totals differ from the gradebook's sums: by lateness, waivers and capped marks."""

from dataclasses import dataclass, field

from nbgrader.api import Grade, Gradebook
from sqlalchemy import select

from grader.assignment.blueprint import load_blueprint
from grader.course import Course
from grader.gradebook.deadlines import Schedule
from grader.gradebook.results import Standings
from grader.gradebook.term.rulings import load_rulings


@dataclass(frozen=True)
class Correction:
    score: float = 0.0
    penalty: float = 0.0
    maximum: float = 0.0

    def __add__(self, other: "Correction") -> "Correction":
        return Correction(
            self.score + other.score, self.penalty + other.penalty, self.maximum + other.maximum
        )


@dataclass
class Corrections:
    """Each by notebook."""

    by_student: dict[str, dict[str, Correction]] = field(default_factory=dict)
    for_all: dict[str, Correction] = field(default_factory=dict)

    def of(self, student: str, notebook: str = "") -> Correction:
        each = [*self.by_student.get(student, {}).items(), *self.for_all.items()]
        return sum((by for name, by in each if notebook in ("", name)), Correction())


def find_corrections(course: Course, gradebook: Gradebook, assignment: str) -> Corrections:
    schedule, found = Schedule(course, gradebook, assignment), Corrections()
    results = {}
    if assignment in course.assignments() and _is_unsettled(course, gradebook, assignment):
        standings = Standings(course, load_blueprint(course, assignment))
        results = {s: result for s, result in standings.results.items() if result.questions}
        for name, form in standings.blueprint.notebooks.items():
            waivers = ((q.points, standings.rulings.waiver(name, q.name)) for q in form.questions)
            dropped = sum(
                points for points, waiver in waivers if waiver and waiver.kind == "dropped"
            )
            found.for_all[name] = Correction(maximum=-dropped)
    for submission in (
        schedule.submissions if results or (schedule.due and schedule.penalises) else []
    ):
        result = results.get(submission.student_id)
        penalties = {
            each: schedule.penalty(submission, each) or 0.0 for each in submission.notebooks
        }
        # Lateness takes no more than was earned, or it would eat into other assignments' marks.
        total = sum(penalties.values())
        share = total and min(
            1.0, ((result.raw_score or 0.0) if result else submission.score) / total
        )
        own = found.by_student[submission.student_id] = {}
        for notebook, penalty in penalties.items():
            change = 0.0
            if result:
                counted = (
                    q.score for q in result.questions.values() if q.notebook == notebook.name
                )
                change = sum(counted) - notebook.score
            if change or penalty:
                own[notebook.name] = Correction(change, penalty * share)
    return found


def _is_unsettled(course: Course, gradebook: Gradebook, assignment: str) -> bool:
    capped = select(Grade.id).where(
        Grade.manual_score.is_not(None), Grade.manual_score > Grade.max_score
    )
    return bool(load_rulings(course, assignment).waivers or gradebook.db.scalar(capped.limit(1)))
