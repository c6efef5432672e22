"""Who is falling behind. Only what is the student's own doing counts against them."""

from collections.abc import Iterator
from datetime import datetime
from statistics import fmean

from grader.marks import StudentResult
from grader.reporting.term.people import Cohort, Term

RECENT = 3  # assignments
FALL = 0.2  # of the points


def owed_work(cohort: Cohort) -> list[Term]:
    """Each term without what is excused or not yet due, in the order in which it fell due."""
    names, dates = cohort.assignments, cohort.due_dates
    if all(dates.values()):
        names = sorted(names, key=lambda name: dates[name] or datetime.max)
    return [
        {name: term[name] for name in names if term[name].is_due and not term[name].excused}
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
