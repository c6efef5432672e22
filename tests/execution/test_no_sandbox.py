"""A machine that offers no sandbox."""

import pytest

from grader.errors import GraderError
from grader.execution.sandbox import choice
from grader.grading.batch import NO_SANDBOX, grade_assignment
from tests.courses import make_course, submit
from tests.helpers import grade


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch):
    monkeypatch.setattr(choice, "works", lambda kind: False)


def test_every_run_and_the_record_say_so(course):
    submit(course, "s1")
    assert grade(course)["s1"].sandbox == "none"
    again = grade_assignment(course, "tiny")
    assert (again.unchanged, again.warnings) == (1, [NO_SANDBOX])


def test_a_setting_refuses_instead(tmp_path):
    course = make_course(tmp_path, config="c.Grader.sandbox = 'required'")
    submit(course, "s1")
    with pytest.raises(GraderError, match="offers no such sandbox"):
        grade_assignment(course, "tiny")
    assert not course.autograded_dir("s1", "tiny").exists()
