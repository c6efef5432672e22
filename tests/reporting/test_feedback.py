import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from grader.errors import GraderError
from grader.marks import Flag
from grader.reporting.feedback import feedback_page, write_feedback
from tests.courses import WRONG, make_course, submit
from tests.graded_class import LEAKS, STAMP
from tests.reporting.synthetic import HOSTILE, question, student, written


def text_of(page):
    return BeautifulSoup(page, "html.parser").main.text


@pytest.fixture(scope="module")
def pages(graded):
    return {path.parts[-3]: path.read_text() for path in write_feedback(graded, "tiny")}


def test_everyone_who_handed_in_has_a_page(pages):
    assert set(pages) == {"ada", "ben", "cyd", "eve", *LEAKS}


def test_a_question_shows_its_marks_the_code_and_the_diagnosis(pages):
    double = BeautifulSoup(pages["ben"], "html.parser").find(id="question-1")
    assert (double.h2.text, double.find(class_="pill").text) == ("double", "1 / 3")
    assert double.pre.text.strip() == WRONG["double"]
    assert "a large number is not doubled: is 2 added?" in double.text


def test_a_written_answer_waits_until_it_is_marked(pages):
    assert "awaiting marking" in text_of(pages["eve"])
    marked = text_of(pages["ada"])
    assert "awaiting" not in marked
    assert all(part in marked for part in ("6.5 / 7", "1.5 / 2", "Say <why>.", "x<0 has no root"))


def test_unreadable_work_is_told_why_and_given_no_score(pages):
    assert "PDF" in text_of(pages["cyd"])
    assert "/ 7" not in text_of(pages["cyd"])


@pytest.mark.parametrize("leaker", LEAKS)
def test_hidden_tests_leak_through_nothing(graded, pages, leaker):
    assert "918273" in printed(graded.autograded_dir(leaker, "tiny") / "tiny.ipynb")
    for secret in ("918273", "1836546", "5476", "HIDDEN", "real root"):
        assert secret not in pages[leaker]


def printed(notebook):
    cells = json.loads(notebook.read_text())["cells"]
    return str([output.get("text") for cell in cells for output in cell.get("outputs", [])])


def test_the_penalty_and_notes_are_shown_and_flags_are_not():
    flags = [Flag("tampering", "looks odd")]
    result = student("a", question("norm"), late_penalty=0.5, notes=["restored"], flags=flags)
    page = feedback_page("lab", "lab", result)
    assert all(part in text_of(page) for part in ("1.5 / 2", "Late penalty: 0.5", "restored"))
    assert b"looks odd" not in page


def test_each_notebook_has_its_own_questions():
    result = student("a", question("first"), question("second", notebook="other"))
    assert "second" not in text_of(feedback_page("week", "lab", result))


@pytest.mark.parametrize("answer", ["\ud800", "> " * 3000, "[" * 300_000, f"${HOSTILE}$"])
def test_odd_answers_still_make_a_page(answer):
    page = feedback_page("lab", "lab", student("a", question("q", answer=answer), written(answer)))
    assert "Your answer" in text_of(page)
    assert b"<img" not in page and b"<script" not in page


def test_the_exchange_releases_pages_also_for_work_from_an_lms(graded, pages):
    secret = graded.feedback_dir("ben", "tiny") / "submission_secret.txt"
    made_up = secret.read_text()
    assert write_feedback(graded, "tiny", ["ben"]) == [secret.with_name("tiny.html")]
    assert secret.read_text() == made_up
    assert (graded.feedback_dir("ada", "tiny") / "timestamp.txt").read_text() == STAMP

    directory = CourseDirectory(config=graded.config, assignment_id="tiny")
    ExchangeReleaseFeedback(coursedir=directory, config=graded.config).start()
    released = Path(graded.config.Exchange.root, "tiny", "feedback")
    assert len(list(released.iterdir())) == len(pages)
    name = notebook_hash(secret="adas-secret", notebook_id="tiny")
    assert (released / f"{name}.html").read_text() == pages["ada"]


def test_feedback_before_grading_says_what_to_run(tmp_path):
    course = make_course(tmp_path)
    submit(course, "ada")
    with pytest.raises(GraderError, match="grader grade tiny"):
        write_feedback(course, "tiny")
