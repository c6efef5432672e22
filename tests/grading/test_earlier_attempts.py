"""A good attempt is not lost to a later one that is broken."""

import pytest

from grader.grading.batch import grade_assignment
from grader.intake.collect import collect
from tests.courses import RIGHT, WRONG, answer, make_course, submit, test_cell, write_master
from tests.gradebook.term import notebook_text
from tests.helpers import grade, kinds
from tests.intake.downloads import write_zip


def blackboard(student, hour, file="tiny.ipynb"):
    return f"HW_{student}_attempt_2027-03-01-{hour}-00-00_{file}"


def take_in(course, files):
    collect(course, "tiny", write_zip(course.root.parent / "download.zip", files))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("attempts") / "course")
    right, wrong = notebook_text(course, RIGHT), notebook_text(course, WRONG)
    cut = right[:-50]
    take_in(course, {blackboard("graded", 10): wrong, blackboard("late-find", 12): cut})
    take_in(course, {"byhand_502_9001_tiny.ipynb": wrong, "byhand_502_9002_tiny-1.ipynb": right})
    assert grade(course)["late-find"].status == "unreadable"
    submit(course, "byhand-502", b"")
    files = {
        **{
            blackboard("ann", h): text
            for h, text in {10: wrong, 11: right, 12: cut, 13: ""}.items()
        },
        **{blackboard("pdf", 10): right, blackboard("pdf", 11, "tiny.pdf"): "%PDF"},
        **{blackboard("graded", 11): right, blackboard("graded", 12): cut},
        **{blackboard("worse", 10): right, blackboard("worse", 11): wrong},
        blackboard("late-find", 11): right,
    }
    take_in(course, files)
    uploads = {"998_tiny": wrong, "1001_tiny-1": right, "1002_tiny-2": cut}
    take_in(course, {f"canvas_501_{name}.ipynb": text for name, text in uploads.items()})
    return course, grade(course)


@pytest.mark.parametrize(
    ("student", "hour"),
    [
        ("ann", 11),
        ("pdf", 10),
        ("graded", 11),
        ("late-find", 11),
        ("canvas-501", None),
        ("byhand-502", None),
    ],
)
def test_the_last_readable_attempt_counts_with_its_own_time_and_a_flag(graded, student, hour):
    result = graded[1][student]
    assert result.score == 5 and "unreadable" in kinds(result)
    assert result.timestamp == (hour and f"2027-03-01T{hour}:00:00")


def test_a_later_attempt_that_is_only_worse_counts(graded):
    assert (graded[1]["worse"].score, graded[1]["worse"].flags) == (1, [])


def test_grading_again_runs_none_of_them(graded):
    assert grade_assignment(graded[0], "tiny", jobs=1).unchanged == len(graded[1])


def test_one_broken_notebook_of_two_comes_from_the_earlier_attempt(course):
    cells = [
        answer("three", "### BEGIN SOLUTION\nthree = 3\n### END SOLUTION"),
        test_cell("three-test", "assert three == 3, 'not 3'"),
    ]
    write_master(course.root, cells, notebook="extra")
    files = {
        blackboard("ann", 10): notebook_text(course, WRONG),
        blackboard("ann", 10, "extra.ipynb"): notebook_text(
            course, {"three": "three = 3"}, "extra"
        ),
        blackboard("ann", 11): notebook_text(course, RIGHT),
        blackboard("ann", 11, "extra.ipynb"): '{"cells": [',
    }
    take_in(course, files)
    result = grade(course)["ann"]
    assert result.score == 6 and "unreadable" in kinds(result)
    assert "scores 0" not in " ".join([*result.notes, *(flag.text for flag in result.flags)])
