from datetime import UTC, datetime, timedelta

import pytest

from grader.errors import GraderError
from grader.gradebook.deadline_edits import describe_deadline, set_deadline, set_extension
from grader.gradebook.deadlines import apply_deadlines
from grader.gradebook.late_policy import parse_due, parse_extension
from tests.gradebook.term import late_penalties, time_flags
from tests.intake.downloads import bare_course, write_folder

pytestmark = pytest.mark.filterwarnings("ignore:Object of type")  # from nbgrader's add_submission

DUE = datetime(2027, 3, 1, 22)
CONFIGURED = """
c.Deadlines.timezone = "America/New_York"
c.Deadlines.due = {"week1": "2027-03-01 17:00"}
c.Deadlines.grace_minutes = 15
c.Deadlines.percent_per_day = 10
c.Deadlines.cap_percent = 25
"""


@pytest.fixture
def course(tmp_path):
    return bare_course(tmp_path / "course", 'c.Deadlines.timezone = "America/New_York"')


def hand_in(course, **hours_late):
    """Each student scores 8 of the 10 points in one notebook, and 0 of the 10 in another."""
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("week1")
        for notebook in ("a", "b"):
            gradebook.update_or_create_notebook(notebook, "week1")
            gradebook.update_or_create_grade_cell(
                "q", notebook, "week1", max_score=10, cell_type="code"
            )
        for student, hours in hours_late.items():
            gradebook.update_or_create_student(student, first_name="Sam", last_name="Example")
            time = None if hours is None else DUE + timedelta(hours=hours)
            gradebook.add_submission("week1", student, timestamp=time)
            gradebook.find_grade("q", "a", "week1", student).auto_score = 8
            files = {"timestamp.txt": f"{time} UTC"} if time else {"a.ipynb": ""}
            write_folder(course.submitted_dir(student, "week1"), files)
        gradebook.db.commit()
    apply_deadlines(course, "week1")


def recorded(course, column="late_submission_penalty"):
    with course.gradebook() as gradebook:
        return {s.student_id: getattr(s, column) for s in gradebook.assignment_submissions("week1")}


def mark_by_hand(course, student, score):
    with course.gradebook() as gradebook:
        gradebook.find_grade("q", "b", "week1", student).manual_score = score
        gradebook.db.commit()


def test_grace_days_and_cap(tmp_path):
    course = bare_course(tmp_path, CONFIGURED)
    hand_in(course, early=-1, grace=0.25, just=0.26, day=24, over=24.1, week=168, untimed=None)
    expected = {"early": 0, "grace": 0, "just": 2, "day": 2, "over": 4, "week": 5, "untimed": 0}
    assert recorded(course) == late_penalties(course, "week1") == expected
    assert set(recorded(course, "duedate").values()) == {DUE}
    assert list(time_flags(course, "week1")) == ["untimed"]
    before = (tmp_path / "gradebook.db").read_bytes()
    apply_deadlines(course, "week1")
    assert (tmp_path / "gradebook.db").read_bytes() == before


def test_a_mark_entered_later_needs_no_new_penalty(tmp_path):
    course = bare_course(tmp_path, CONFIGURED)
    hand_in(course, late=30)
    mark_by_hand(course, "late", 10)
    assert recorded(course) == late_penalties(course, "week1") == {"late": 4}


def test_extensions_before_handing_in_and_withdrawn(tmp_path):
    course = bare_course(
        tmp_path, f"{CONFIGURED}c.Deadlines.extensions = {{'week1': {{'a': '1d'}}}}"
    )
    set_extension(course, "week1", "b", "2027-03-03 17:00")
    assert "'b' fits no student" in describe_deadline(course, "week1")[1][1]
    hand_in(course, a=30, b=30, c=30)
    assert recorded(course) == {"a": 2, "b": 0, "c": 4}
    assert recorded(course, "extension") == {"a": timedelta(1), "b": timedelta(2), "c": None}
    with pytest.raises(GraderError, match="change it there"):
        set_extension(course, "week1", "a", "none")
    course = bare_course(tmp_path, CONFIGURED)
    set_extension(course, "week1", "b", "none")
    assert recorded(course) == {"a": 4, "b": 4, "c": 4}


def test_an_extension_that_fits_nobody_or_two_is_not_lost_in_silence(tmp_path):
    course = bare_course(tmp_path, CONFIGURED)
    hand_in(course, a=30, b=0)
    with pytest.raises(GraderError, match="could be a or b"):
        set_extension(course, "week1", "Example, Sam", "2 days")
    set_extension(course, "week1", "misspelt", "2 days")
    (flag,) = time_flags(course, "week1")["a"]
    assert "'misspelt'" in flag.text


def test_dates_and_extensions_set_through_nbgrader_count(tmp_path):
    course = bare_course(tmp_path, "c.Deadlines.percent_per_day = 10")
    hand_in(course, a=30, b=30)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("week1", duedate=DUE)
        gradebook.grant_extension("week1", "b", days=1)
    assert late_penalties(course, "week1") == {"a": 4, "b": 2}
    apply_deadlines(course, "week1")
    assert recorded(course) == {"a": 4, "b": 2}


def test_set_and_removed_by_command(tmp_path):
    course = bare_course(tmp_path)
    set_deadline(course, "week1", "2027-03-01 23:00 Europe/Paris", percent_per_day=20)
    set_deadline(course, "week1", None, cap_percent=30, percent_per_day=None)
    set_extension(course, "week1", "b", "12 hours")
    hand_in(course, a=30, b=30)
    assert recorded(course) == {"a": 6, "b": 4}
    assert "Late: b, by 18:00:00, penalty 4" in describe_deadline(course, "week1")[0]
    set_deadline(course, "week1", "none")
    assert recorded(course) == {"a": 0, "b": 0}
    assert recorded(course, "duedate") == {"a": None, "b": None}


@pytest.mark.parametrize(
    ("config", "before", "after"),
    [
        ("", 0, 0),
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", 8, 11),
        (
            "from nbgrader.plugins import BasePlugin\n"
            "class Five(BasePlugin):\n"
            "    def late_submission_penalty(self, student, score, seconds): return 5\n"
            "c.AssignLatePenalties.plugin_class = Five",
            5,
            8,
        ),
    ],
)
def test_nbgraders_own_plugin_is_honoured_and_follows_manual_marks(tmp_path, config, before, after):
    course = bare_course(tmp_path, config)
    set_deadline(course, "week1", "2027-03-01 22:00")
    hand_in(course, late=0.1, punctual=0)
    assert recorded(course) == {"late": before, "punctual": 0}
    mark_by_hand(course, "late", 3)
    assert late_penalties(course, "week1") == {"late": after, "punctual": 0}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("c.Deadlines.timezone = 'Mars'", "no time zone"),
        ("c.Deadlines.percent_a_day = 10", "has no percent_a_day"),
        ("c.Deadlines.cap_percent = 150", "cap_percent"),
        ("c.Deadlines.due = {'week9': '2027-03-01'}", "no assignment"),
        ("c.Deadlines.due = {'week1': '01/03/2027'}", "Cannot read the date"),
        ("c.Deadlines.extensions = {'week1': {'a': 2}}", "Cannot read the extension"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, config, message):
    with pytest.raises(GraderError, match=message):
        describe_deadline(bare_course(tmp_path, config), "week1")


def test_ways_to_write_a_date_or_a_period():
    for text in ("2027-03-01 17:00 -0500", "2027-03-01T22:00Z", "2027-03-02 7:00 Asia/Tokyo"):
        assert parse_due(text, UTC) == DUE
    assert parse_due("2027-07-01 17:00 America/New_York", UTC).hour == 21
    assert parse_due("2027-03-01", UTC) == datetime(2027, 3, 1, 23, 59, 59)
    assert parse_extension("1 day 12h", UTC) == parse_extension("1.5 days", UTC) == timedelta(1.5)
    for text in ("2027-02-30", "2027-03-01 5:00 pm", "2 months", "-1 day"):
        with pytest.raises(GraderError):
            parse_extension(text, UTC)
