"""Rosters and sheets as the systems and spreadsheets really write them. All names are samples."""

import zipfile

import pytest

from grader.errors import GraderError
from grader.gradebook.deadlines import Schedule
from grader.gradebook.results import load_results
from grader.gradebook.term.edits import excuse
from grader.intake.collect import collect
from grader.intake.sheets import kept_roster, read_sheet
from grader.reporting.exports.lms_sheets import fill_sheet
from tests.courses import make_course
from tests.gradebook.term import RIGHT, notebook_text
from tests.helpers import grade
from tests.intake.downloads import (
    CANVAS_SHEET,
    MOODLE_HEADER,
    MOODLE_SHEET,
    bare_course,
    moodle_row,
    read_csv,
    tree,
    write_csv,
    write_folder,
    write_zip,
    zipped,
)

SHEET = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Notes", "tiny (71)"],
    ["    Points Possible", "", "", "", "", "", "7"],
    ["Sample, Zoë", "4101.0", "s1", "zsample", "+A", " - see me ", ""],
    ["Example, Sam", "4102", "s2", "sexample", "A", "1,5", ""],
    ["Other, Olu", "4103", "s3", "oother", "A", "=A1", "N/A"],
    ["Earlier, Eve", "4104", "s4", "eearlier", "A", "@home", "3"],
    ["Testeur, Étudiant", "4999", "", "0123456789abcdef" * 2 + "01234567", "A", "", ""],
    ["Total", "5", "", "", "", "", "3"],
]


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("canvas"))
    work = notebook_text(course, RIGHT)
    files = {"samplezoe_4101_90001_tiny.ipynb": work, "otherolu_4103_90002_tiny.ipynb": work}
    sheet = write_csv(course.root / "sheet.csv", SHEET)
    found = collect(course, "tiny", write_zip(course.root / "all.zip", files), sheet)
    assert found.missing == ["Eve Earlier (earliereve-4104)", "Sam Example (examplesam-4102)"]
    grade(course)
    return course


def uploaded(course, sheet):
    fill_sheet(course, "tiny", "canvas", sheet, course.root / "up.csv")
    return read_csv(course.root / "up.csv")


def test_only_marks_of_ours_go_to_canvas_without_a_fresh_sheet(canvas):
    assert [(row[1], row[-1]) for row in uploaded(canvas, None)[1:]] == [("4101", "5")]
    excuse(canvas, "tiny", ["sexample"])
    assert [row[-1] for row in uploaded(canvas, None)[1:]] == ["5", "EX"]
    excuse(canvas, "tiny", ["Sam Example"], undo=True)


def test_a_sheets_own_cells_go_back_unchanged(canvas):
    expected = [list(row) for row in SHEET[:-1]]
    expected[2][1], expected[2][-1] = "4101", "5"
    assert uploaded(canvas, canvas.root / "sheet.csv") == expected


def test_work_that_canvas_does_not_ask_for_is_excused(canvas):
    assert [r.student for r in load_results(canvas, "tiny") if r.excused] == ["otherolu-4103"]


def test_canvas_test_student_is_not_missing_the_week_after(course, take):
    take({"studenttest_4999_90001_week1.ipynb": "x", "samplezoe_4101_90002_week1.ipynb": "x"})
    assert [result.student for result in load_results(course, "week2")] == ["samplezoe-4101"]


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (CANVAS_SHEET, [["Class average", "4", "", "", "", "2.83", ""]]),
        (MOODLE_SHEET, [["Total", "", "", "", "12", "400.00", "", "", "", ""]]),
        (MOODLE_SHEET, [["", "4", "", "", "12", "400.00", "", "", "", ""]]),
        ([["Username", "Mark"], ["ann", "1"], ["max", "2"]], [["Mean", "1.5"], ["Max", "2"]]),
        (
            [["ID", "Name", "Mark"], ["1", "Al Sum", "1"]],
            [["", "Summe:", "1"], ["Saved by me today"]],
        ),
    ],
)
def test_totals_under_a_sheet_are_nobody(rows, totals, tmp_path):
    def people(rows):
        return [(p.name, p.logins) for p in read_sheet(write_csv(tmp_path / "s.csv", rows)).people]

    assert people([*rows, *totals]) == people(rows) and len(people(rows)) in (4, len(rows) - 1)


WEDNESDAY = "Wednesday, 3 March 2027, 5:00 PM"


@pytest.mark.parametrize(
    ("status", "due", "day"),
    [
        (f"Submitted for grading - Extension granted until: {WEDNESDAY}", "-", 3),
        (f"Overdue by: 2 days - Extension granted until: {WEDNESDAY} - Graded", "", 3),
        ("Zur Bewertung abgegeben - Verlängert bis: Mittwoch, 3. März 2027, 17:00", "", 3),
        ("Submitted for grading", WEDNESDAY, 3),
        (f"Extension granted until: {WEDNESDAY}", "Friday, 5 March 2027, 5:00 PM", 5),
        ("Submitted for grading - 2 days 3 hours late", "Monday, 1 March 2027, 5:00 PM", None),
    ],
)  # fmt: skip
def test_moodles_later_dates_count_until_withdrawn(status, due, day, take, tmp_path):
    config = 'c.Deadlines.timezone = "Asia/Tokyo"\nc.Deadlines.due = {"week1": "2027-03-01 17:00"}'
    course = bare_course(tmp_path / "own", config)

    def granted(status, due):
        row = moodle_row(11, "Zoë Sample", "zoe", "Tuesday, 2 March 2027, 9:00 AM")
        rows = [[*MOODLE_HEADER, "Due date"], [*row[:3], status, *row[4:], due]]
        take({"Zoë Sample_11_assignsubmission_file/week1.ipynb": "x"}, rows, course=course)
        with course.gradebook() as gradebook:
            return [str(date) for date in Schedule(course, gradebook, "week1").grants.values()]

    assert granted(status, due) == ([f"2027-03-0{day} 08:00:00"] if day else [])
    assert granted("Submitted for grading", "-") == []


def test_moodles_extension_removes_the_penalty_and_one_that_is_unreadable_is_flagged(tmp_path):
    config = 'c.Deadlines.due = {"tiny": "2027-03-01 17:00"}\nc.Deadlines.percent_per_day = 10'
    course = make_course(tmp_path, config=config)
    rows = [moodle_row(n, f"Sam {c}", c, "2 March 2027, 9:00 AM") for n, c in ((1, "a"), (2, "b"))]
    rows[0][3] += f" - Extension granted until: {WEDNESDAY}"
    rows[1][3] += " - Extension granted until: 03/04/2027 17:00"
    work = notebook_text(course, RIGHT)
    files = {f"{who}_assignsubmission_file/tiny.ipynb": work for who in ("Sam a_1", "Sam b_2")}
    sheet = write_csv(tmp_path / "s.csv", [MOODLE_HEADER, *rows])
    collect(course, "tiny", write_zip(tmp_path / "d.zip", files), sheet)
    results = grade(course)
    assert [result.late_penalty for result in results.values()] == [0, 0.7]
    assert "grader extend" in results["sam-b"].flags[0].text


@pytest.mark.parametrize(("name", "encoding"), [("Анна", "windows-1251"), ("花子", "Shift_JIS")])
def test_a_roster_in_a_named_encoding(course, name, encoding, tmp_path):
    roster = write_csv(tmp_path / "r.csv", [["Username", "First name"], ["ann", name]], encoding)
    download = write_zip(tmp_path / "d.zip", {"ann.ipynb": "x"})
    (guess,) = collect(course, "week1", download, roster).warnings
    assert "was read as" in guess and "--encoding" in guess
    assert not collect(course, "week1", download, roster, encoding=encoding).warnings
    assert load_results(course, "week1")[0].first_name == name
    assert read_sheet(kept_roster(course, "week1")).people[0].name == name
    assert read_sheet(kept_roster(course, "week1"), encoding).people[0].name == name  # UTF-8
    with pytest.raises(GraderError, match="is not in utf-8"):
        read_sheet(roster, "utf-8")
    with pytest.raises(GraderError, match="did you mean 'windows-1251'"):
        read_sheet(roster, "windos-1251")


@pytest.mark.parametrize("folder", [".git/objects", "hw/.venv/lib", "hw/env/lib"])
def test_a_students_repository_or_environment_is_left_out(course, take, folder, tmp_path):
    link = zipfile.ZipInfo(f"{folder}/python")
    link.external_attr = 0o120777 << 16
    files = {"hw/week1.ipynb": "work", "hw/env/pyvenv.cfg": "", link: "/usr/bin/python3"}
    take(
        {"samplezoe_4101_90001_hw.zip": zipped(files | {f"{folder}/{n}": "" for n in range(2001)})}
    )
    assert tree(course.submitted_dir("samplezoe-4101", "week1")) == {"week1.ipynb": "work"}

    files = {"ann/week1.ipynb": "work", "ann/hw/env/pyvenv.cfg": "", f"ann/{folder}/x": ""}
    plain = write_folder(tmp_path / "plain", files)
    (plain / "ann" / folder / "python").symlink_to("nowhere")
    collect(course, "week1", plain)
    assert tree(course.submitted_dir("ann", "week1")) == {"week1.ipynb": "work"}
