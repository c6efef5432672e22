"""Who is falling behind. Only what is the student's own doing counts against them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from statistics import fmean

from grader.course import Course
from grader.gradebook.deadlines import Schedule
from grader.marks import StudentResult
from grader.reporting.term.people import Cohort, Term, who_is

RECENT = 3  # assignments
FALL = 0.2  # of the points


def owed_work(course: Course, cohort: Cohort) -> list[Term]:
    """Each term without what is excused or not yet due, in the order in which it fell due."""
    now = datetime.now(UTC).replace(tzinfo=None)
    with course.gradebook() as gradebook:
        schedules = {name: Schedule(course, gradebook, name) for name in cohort.assignments}
        dates = {name: (schedule.due, schedule.grants) for name, schedule in schedules.items()}
    handed_in = {n: sum(t[n].status != "missing" for t in cohort.terms) for n in schedules}

    def is_owed(name: str, term: Term) -> bool:
        due, grants = dates[name]
        if term[name].status != "missing":
            return True
        if due is None:  # then it is, once half of the class has done it
            return 2 * handed_in[name] >= len(cohort.terms)
        grant = grants.get(who_is(term).student, timedelta())
        return (grant if isinstance(grant, datetime) else due + grant) < now

    names = cohort.assignments
    if all(due for due, _ in dates.values()):
        names = sorted(names, key=lambda name: dates[name][0] or now)
    return [
        {n: term[n] for n in names if is_owed(n, term) and not term[n].excused}
        for term in cohort.terms
    ]


def signs_of_falling_behind(owed: Term, threshold: float) -> Iterator[str]:
    """`threshold` is in percent."""
    recent = list(owed)[-RECENT:]
    missed = [name for name in recent if owed[name].status == "missing"]
    if len(missed) > 1 or missed == recent[-1:] != []:
        yield f"handed in nothing for {', '.join(missed)}"
    shares = [share for result in owed.values() if (share := share_so_far(result)) is not None]
    if shares and 100 * fmean(shares) < threshold:
        yield f"averages {fmean(shares):.0%} on what they handed in"
    if len(shares) > 2 and fmean(shares[:-2]) - max(shares[-2:]) >= FALL - 1e-9:
        yield f"fell from {fmean(shares[:-2]):.0%} to {fmean(shares[-2:]):.0%} in their last two"


def share_so_far(result: StudentResult) -> float | None:
    """Of the points that have been marked."""
    cells = (cell for question in result.questions.values() for cell in question.cells)
    marked = result.max_score - sum(cell.max_score for cell in cells if cell.score is None)
    return result.score / marked if result.score is not None and marked > 0 else None
