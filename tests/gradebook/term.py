"""A course in mid-term: collected, late, extended, graded and marked by hand."""

import nbformat

from grader.assignment.blueprint import load_blueprint
from grader.authoring.release import release_assignment
from grader.gradebook.deadline_edits import set_deadline, set_extension
from grader.gradebook.deadlines import Schedule, deadline_flags
from grader.gradebook.results import load_results
from grader.intake.collect import collect
from tests.courses import RIGHT, WRONG
from tests.helpers import grade
from tests.intake.downloads import write_csv, write_zip

ESSAY = {**RIGHT, "written_why": "No real root."}
# 5 by the tests. Ann has 1.5 by hand, and is three days late at 10% of 7; Bob has an extension.
SCORES = {"ann": 4.4, "bob": 5, "cy": None}


def notebook_text(course, answers, notebook="tiny"):
    return nbformat.writes(load_blueprint(course, "tiny").notebooks[notebook].answered(answers))


def run_term(course):
    release_assignment(course, "tiny")
    set_deadline(course, "tiny", "2027-03-01 17:00", percent_per_day=10)
    name, right = "HW_{}_attempt_2027-03-0{}-11-00-00_tiny.ipynb", notebook_text(course, ESSAY)
    files = {
        name.format("ann", 1): notebook_text(course, WRONG),
        name.format("ann", 4): right,
        name.format("bob", 4): right,
    }
    people = [[who, f"{who.title()} O'Sämple"] for who in SCORES]
    roster = write_csv(course.root / "class.csv", [["Username", "Name"], *people])
    collect(course, "tiny", write_zip(course.root / "download.zip", files), roster)
    set_extension(course, "tiny", "bob", "4 days")
    grade(course)
    mark(course, 1.5)
    assert scores(course) == SCORES


def mark(course, score, cell="written_why", student="ann"):
    """As Formgrader does."""
    with course.gradebook() as gradebook:
        row = gradebook.find_grade(cell, "tiny", "tiny", student)
        row.manual_score, row.needs_manual_grade = score, score is None
        gradebook.find_comment("written_why", "tiny", "tiny", student).manual_comment = "Nearly ✓"
        gradebook.db.commit()


def scores(course):
    results = load_results(course, "tiny")
    return {r.student: None if r.score is None else round(r.score, 6) for r in results}


def time_flags(course, assignment):
    found = {}
    with course.gradebook() as gradebook:
        for student, flag, _ in deadline_flags(Schedule(course, gradebook, assignment)):
            found.setdefault(student, []).append(flag)
    return found


def late_penalties(course, assignment):
    with course.gradebook() as gradebook:
        schedule = Schedule(course, gradebook, assignment)
        return {s.student_id: sum(schedule.costs(s).values()) for s in schedule.submissions}
