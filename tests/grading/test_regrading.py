"""Grading again: what changed is regraded, what did not is not, and manual work stays."""

import sqlite3
from contextlib import closing

import nbformat
import pytest

from grader.assignment.blueprint import load_blueprint
from grader.authoring.release import release_assignment, stale_files
from grader.course import Course
from grader.errors import GraderError
from grader.gradebook.results import load_results
from grader.grading.batch import grade_assignment
from tests.courses import RIGHT, WRONG, default_cells, make_course, submit, test_cell, write_master
from tests.helpers import grade, kinds, snapshot, sql

ESSAY = {**RIGHT, "written_why": "No real root."}


def mark_by_hand(course, cell="written_why", score=1.5):
    with course.gradebook() as gradebook:
        row = gradebook.find_grade(cell, "tiny", "tiny", "s1")
        row.manual_score, row.needs_manual_grade = score, False
        gradebook.find_comment("written_why", "tiny", "tiny", "s1").manual_comment = "Nearly."
        gradebook.db.commit()


def test_only_what_changed_runs_again(course):
    submit(course, "s1", WRONG)
    submit(course, "s2")
    before = snapshot(course.root / "submitted")
    grade(course)
    assert snapshot(course.root / "submitted") == before
    assert grade_assignment(course, "tiny").unchanged == 2
    assert grade_assignment(course, "tiny", force=True).unchanged == 0
    submit(course, "s1", RIGHT)
    assert "submission changed" in load_results(course, "tiny")[0].flags[0].text
    assert grade_assignment(course, "tiny").unchanged == 1
    assert load_results(course, "tiny")[0].score == 5


def test_the_autograded_notebook_is_valid(course):
    submit(course, "s1", {**WRONG, "root": "print(1)\n1 / 0"})
    grade(course)
    nbformat.validate(nbformat.read(course.autograded_dir("s1", "tiny") / "tiny.ipynb", 4))


def test_a_record_from_a_newer_version_is_not_overwritten(course):
    submit(course, "s1")
    grade(course)
    sql(course, "UPDATE grader_document SET body = ? WHERE kind = 'record'", '{"format": 99}')
    with pytest.raises(GraderError, match="newer"):
        grade(course)


@pytest.mark.parametrize("releases", [True, False])
def test_tests_can_be_edited_added_and_removed_and_manual_marks_stay(course, releases):
    submit(course, "s1", ESSAY)
    grade(course)
    mark_by_hand(course)
    cells = [cell for cell in default_cells() if cell.id != "double-more"]
    cells[4].metadata.nbgrader.points = 10
    cells[7].source = "assert root(4) == 5, 'changed'"
    cells.insert(5, test_cell("double-new", "assert double(0) == 0, 'zero'", points=20))
    write_master(course.root, cells)
    if releases:
        release_assignment(course, "tiny")
    result = grade(course)["s1"]
    assert (result.score, result.max_score) == (31.5, 34)
    assert result.questions["written_why"].comment == "Nearly."
    assert "manual-mark" not in kinds(result)
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission("tiny", "s1")
        assert (submission.score, submission.max_score) == (31.5, 34)
        assert not submission.needs_manual_grade


def test_a_manual_mark_on_a_removed_cell_is_backed_up(course):
    submit(course, "s1")
    grade(course)
    mark_by_hand(course, "double-more", 0.25)
    write_master(course.root, [cell for cell in default_cells() if cell.id != "double-more"])
    (warning,) = release_assignment(course, "tiny")
    (backup,) = (course.state_dir / "backups").iterdir()
    assert str(backup) in warning
    with closing(sqlite3.connect(backup)) as database:
        assert database.execute("SELECT max(manual_score) FROM grade").fetchone() == (0.25,)


def test_a_manual_mark_on_an_earlier_attempt_is_kept_and_flagged_until_looked_at(course):
    submit(course, "s1", ESSAY)
    grade(course)
    mark_by_hand(course)
    submit(course, "s1", {**ESSAY, "written_why": "Another thought."})
    for _ in range(2):
        result = grade(course, force=True)["s1"]
        assert (result.score, kinds(result)) == (6.5, {"manual-mark"})
    mark_by_hand(course, score=2)
    result = grade(course)["s1"]
    assert (result.score, result.flags) == (7, [])


def test_an_unreadable_resubmission_keeps_the_earlier_attempt_and_its_time(course):
    submit(course, "s1", ESSAY, timestamp="2026-01-01 10:00 UTC")
    grade(course)
    submit(course, "s1", b'{"cells": [', timestamp="2026-02-02 10:00 UTC")
    for force in (False, False, True):
        result = grade(course, force=force)["s1"]
        assert (result.score, result.timestamp) == (5, "2026-01-01T10:00:00")
        assert kinds(result) == {"unreadable"}
    assert result.questions["written_why"].answer == "No real root."


def test_a_locked_gradebook_is_refused_clearly_and_nothing_is_lost(tmp_path):
    course = make_course(tmp_path, config="c.Grader.lock_seconds = 0.1")
    submit(course, "s1")
    grade(course)
    submit(course, "s1", WRONG)
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(GraderError, match="locked"):
            grade(course)
    assert grade(course)["s1"].score == 1


def test_a_second_grader_is_refused(course):
    submit(course, "s1")
    with course.lock(), pytest.raises(GraderError, match="Another grader"):
        grade(Course.open(course.root))


def test_a_failed_release_leaves_the_last_good_one(course):
    release_assignment(course, "tiny")
    assert stale_files(course, load_blueprint(course, "tiny")) == []
    before = snapshot(course.root / "release")
    write_master(course.root, default_cells()[:-2])
    assert stale_files(course, load_blueprint(course, "tiny")) == ["tiny.ipynb"]
    cells = default_cells()
    cells[3].source = cells[3].source.replace("### END SOLUTION", "")
    write_master(course.root, cells)
    with pytest.raises(GraderError, match="Nothing was released"):
        release_assignment(course, "tiny")
    assert snapshot(course.root / "release") == before
