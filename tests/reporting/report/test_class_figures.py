import numpy as np
import pytest

from grader.marks import CellMark, Flag
from grader.reporting.report import report_page
from grader.reporting.report.attention import concerns
from grader.reporting.report.class_statistics import histogram, summarise_questions
from grader.reporting.report.mistakes import common_mistakes
from tests.reporting.synthetic import question, student, written


def test_histogram_counts_everyone_once():
    bins = histogram([0, 0.5, 2.9999999999999, 3, 4, 5.5], max_score=4)
    assert [(b.low, b.students) for b in bins] == [(0, 2), (1, 0), (2, 0), (3, 2), (4, 1), (5, 1)]
    assert [b.low for b in histogram([99], 100)] == list(range(0, 101, 5))
    assert [b.students for b in histogram([0], 0)] == [1]


def test_pass_rate_and_separation_leave_the_question_itself_out():
    scores = np.array([[2, 2, 0], [2, 2, 0], [2, 1, 1], [1, 1, 1], [0, 0, 2], [0, 0, 1]], float)
    results = [
        student(f"s{n}", *map(question, "abc", row), written(score=2.0 if n == 5 else None))
        for n, row in enumerate(scores.tolist())
    ]
    a, _, c, essay = summarise_questions(results)
    assert (a.pass_rate, a.mean) == (0.5, pytest.approx(7 / 6))
    expected = np.corrcoef(scores[:, 0], scores[:, 1:].sum(axis=1))[0, 1]
    assert a.separation.correlation == pytest.approx(expected)
    assert c.separation.verdict == "reversed"
    assert (c.separation.weaker, c.separation.stronger) == (0.75, 0)
    assert (essay.outcomes["unmarked"], essay.separation) == (5, None)


def test_equal_marks_separate_nobody():
    results = [student(f"s{n}", question("a"), question("b", n % 3)) for n in range(9)]
    assert [summary.separation for summary in summarise_questions(results)] == [None, None]


def test_mistakes_are_counted_by_student_whatever_their_numbers():
    def drew(name, *messages, asked="norm", **fields):
        mark = question(asked, **fields)
        mark.cells = [CellMark("check", 0, 1, message) for message in messages]
        return student(name, mark)

    root = "the norm is {}, expected 7.7: is the root missing?"
    shape = "the shape is {}, expected (): is it summed?"
    mistakes = common_mistakes(
        [
            drew("a", shape.format("(2, 3)")),
            drew("b", shape.format("(4,)")),
            drew("c", root.format(60), root.format(-1.5e-07)),
            drew(
                "d", root.format("nan"), "with 2 arrays it is 4, expected 2: is the root missing?"
            ),
            drew("e", root.format(0.25)),
            drew("f", root.format(60), "it is float32, expected float: is it an array?", asked="b"),
            drew("g", "norm is not answered yet", answered=False),
        ]
    )
    assert [(m.question, m.hint, sorted(m.students), m.also) for m in mistakes] == [
        ("norm", "is the root missing?", ["c", "d", "e"], []),
        ("norm", "is it summed?", ["a", "b"], []),
        ("b", "is the root missing?", ["f"], ["is it an array?"]),
    ]


def test_errors_are_one_mistake_whatever_the_students_line():
    raised = "Your code raised TypeError at `{}`: do the shapes agree?"
    lines = ["x = a + b", "for `a`, b in c:"]
    (mistake,) = common_mistakes(
        [student(n, question("q", message=raised.format(n))) for n in lines]
    )
    assert mistake.hint == "Your code raised TypeError: do the shapes agree?"
    assert (mistake.symptom, len(mistake.students)) == ("`x = a + b`", 2)


def test_everyone_who_needs_a_person_is_listed_most_urgent_first():
    results = [
        student("fine", question("a"), written(score=1.0)),
        student("essay", written(), flags=[Flag("repaired", "restored a cell")]),
        student("slow", question("a"), flags=[Flag("timeout", "a ran too long")]),
        student("absent", status="missing"),
        student("pdf", status="unreadable", notes=["it is a PDF"]),
    ]
    found = concerns(results)
    assert [c.students for c in found] == [{"pdf"}, {"slow"}, {"essay"}, {"essay"}, {"absent"}]
    assert list(found[0].cases) == ["it is a PDF"]


def test_a_class_with_nothing_graded_still_gets_its_report():
    page = report_page("lab", [student("pdf", status="unreadable", notes=["it is a PDF"])], [])
    assert b"it is a PDF" in page and b"<svg" not in page
