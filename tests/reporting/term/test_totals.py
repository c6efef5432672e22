"""Weights, the lowest marks, excused work, and who is behind."""

import json

import pytest

from grader.errors import GraderError
from grader.marks import CellMark, QuestionMark, StudentResult
from grader.reporting.term.behind import signs_of_falling_behind
from grader.reporting.term.weighting import Totals
from tests.commands import grader
from tests.courses import RIGHT, default_cells, submit, write_master
from tests.helpers import grade
from tests.intake.downloads import bare_course


def result(score, points=10, excused=False, unmarked=0):
    cells = [CellMark("test", score, points - unmarked), CellMark("essay", None, unmarked)]
    marks = {"q": QuestionMark("q", "n", "", True, "code", False, cells)}
    if score is None:
        return StudentResult(max_score=points, excused=excused)
    return StudentResult(marks, status="graded", max_score=points, excused=excused)


TERM = {"a": result(9), "b": result(10, 20), "c": result(None)}
WEIGHTS = {"a": 1, "b": 3, "c": 1}


@pytest.mark.parametrize(
    ("term", "rules", "percent", "left_out"),
    [
        (TERM, {}, 47.5, ""),
        (TERM, {"weights": WEIGHTS}, 48, ""),
        (TERM, {"weights": WEIGHTS | {"c": 0}}, 60, "c"),
        (TERM, {"weights": WEIGHTS, "drop_lowest": 1}, 60, "c"),
        (TERM, {"weights": WEIGHTS, "drop_lowest": 1, "never_drop": ["c"]}, 45, "b"),
        (TERM, {"drop_lowest": 5}, 90, "bc"),
        (TERM | {"c": result(5)}, {"weights": WEIGHTS, "drop_lowest": 1}, 70, "b"),
        (TERM | {"c": result(None, excused=True)}, {"drop_lowest": 1}, 90, "bc"),
        (TERM | {"a": result(9, excused=True)}, {"weights": WEIGHTS}, 37.5, "a"),
        ({"a": result(9, excused=True), "b": result(0, 0)}, {"drop_lowest": 1}, None, "ab"),
    ],
)
def test_a_total(term, rules, percent, left_out):
    total = Totals(**rules).total(term)
    assert total.percent == pytest.approx(percent)
    assert "".join(sorted(total.left_out)) == left_out


@pytest.mark.parametrize(
    ("config", "options", "message"),
    [
        ("c.Totals.weight = {}", [], "did you mean 'weights'"),
        ("c.Totals.weights = {'weak1': 1}", [], "did you mean 'week1'"),
        ("c.Totals.never_drop = ['Week2']", [], "did you mean 'week2'"),
        ("c.Totals.drop_lowest = -1", [], "Correct c.Totals"),
        ("c.Totals.weights = {'week1': 1}", [], "but not week2"),
        ("", ["week1=a lot"], "write NAME=20"),
        ("", ["week1=nan"], "from 0 up"),
    ],
)
def test_rules_in_doubt_are_refused(tmp_path, config, options, message):
    with pytest.raises(GraderError, match=message):
        Totals.of(bare_course(tmp_path, config), options).require_weights(["week1", "week2"])


@pytest.mark.parametrize(
    ("results", "signs"),
    [
        ([result(None), result(9), result(8)], []),
        ([result(4, unmarked=5)], []),
        ([result(9), result(None)], ["handed in nothing for b"]),
        ([result(None), result(None), result(9)], ["handed in nothing for a, b"]),
        ([result(4), result(5)], ["averages 45% on what they handed in"]),
        ([result(10), result(7), result(6)], ["fell from 100% to 65% in their last two"]),
    ],
)
def test_signs_of_falling_behind(results, signs):
    assert list(signs_of_falling_behind(dict(zip("abc", results, strict=False)), 50)) == signs


@pytest.mark.parametrize(
    ("options", "percent"),
    [(["--weight", "tiny=90", "--weight", "next=10"], 90), (["--drop-lowest", 1], 100)],
)
def test_totals_in_a_file_follow_the_options(course, monkeypatch, options, percent):
    monkeypatch.chdir(course.root)
    for name, work in (("tiny", RIGHT), ("next", {})):
        write_master(course.root, default_cells()[:-2], name)
        submit(course, "ann", work, name)
        grade(course, name)
    grader("export", "-o", "totals.json", *options)
    (row,) = json.loads((course.root / "totals.json").read_text())
    assert row["percent"] == percent
