"""Changing marks after the fact: previews, history, caps, overrides and waivers."""

import csv
import shutil

import pytest

from grader.course import Course
from grader.errors import GraderError
from grader.gradebook.term.edits import waive
from tests.commands import exported, grader, refusal
from tests.courses import RIGHT, WRONG, default_cells, make_course, submit, write_master
from tests.gradebook.term import mark
from tests.helpers import documents, grade, gradebook_rows, snapshot

BAD_TEST = "assert root(9) == 4.5, 'a bad test'"


def master(**edits):
    """The tiny master, with cells given a new source or new points."""
    cells = default_cells()
    for cell in cells:
        edit = edits.get(cell.id.replace("-", "_"))
        if isinstance(edit, str):
            cell.source = edit
        elif edit is not None:
            cell.metadata.nbgrader["points"] = edit
    return cells


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The test of root is bad: it fails ann, who is right, and passes bob."""
    course = make_course(tmp_path_factory.mktemp("graded"), master(root_values=BAD_TEST))
    submit(course, "ann", RIGHT | {"written_why": "So."}, timestamp="2027-03-02 12:00 UTC")
    submit(course, "bob", WRONG)
    submit(course, "cyd", {"double": RIGHT["double"]})
    grade(course)
    return course.root


@pytest.fixture
def course(original, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(original, tmp_path / "course"))
    return Course.open()


def scores():
    return {student: (row["score"], row["max_score"]) for student, row in exported("tiny").items()}


def flags(student):
    return [flag["text"] for flag in exported("tiny")[student]["flags"]]


def configure(course, *lines):
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write("\n".join(["", *lines]))


def test_a_dry_run_changes_nothing_and_says_what_the_real_run_does(course):
    write_master(course.root, master())
    before = snapshot(course.root)
    preview = grader("grade", "tiny", "--dry-run", "--jobs", "1")
    assert snapshot(course.root) == before
    changes = [
        "ann: 3 / 7 -> 5 / 7 (the tests or their points changed)\n  root: 0 / 2 -> 2 / 2\n",
        "bob: 3 / 7 -> 1 / 7 (the tests or their points changed)\n  root: 2 / 2 -> 0 / 2\n",
    ]
    assert preview.startswith("".join(changes)) and "cyd" not in preview
    assert "".join(changes) in grader("grade", "tiny", "--jobs", "1")
    assert "No mark changed" in grader("grade", "tiny")


def test_a_dry_run_before_any_grading_makes_no_gradebook(tmp_path, monkeypatch):
    submit(make_course(tmp_path), "ann")
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    assert "ann: no mark -> 5 / 7" in grader("grade", "tiny", "--dry-run", "--student", "ann")
    assert sorted(tmp_path.rglob("*")) == before


def test_one_student_is_graded_alone(course):
    write_master(course.root, master())
    assert "did you mean 'ann'" in refusal("grade", "tiny", "--student", "anne")
    assert "bob" not in grader("grade", "tiny", "--student", "ann")
    assert scores() == {"ann": (5, 7), "bob": (3, 7), "cyd": (3, 7)}
    assert "the tests changed" in flags("bob")[0]


def test_the_history_gives_each_change_its_cause(course):
    mark(course, 1.5)
    assert "by now  3 / 7 -> 4.5 / 7 (written_why was marked" in grader("history", "tiny", "ann")
    write_master(course.root, master())
    grade(course, students=["ann"])
    grader("deadline", "tiny", "2027-03-01 17:00", "--percent-per-day", "10")
    grader("waive", "tiny", "double", "--drop", "--reason", "unclear")
    submit(course, "ann", WRONG | {"written_why": "So."})
    grade(course, students=["ann"])
    shown = grader("history", "tiny", "ann")
    assert [line.split("UTC  ")[1] for line in shown.splitlines() if "UTC  " in line] == [
        "no mark -> 3 / 7 (first graded)",
        "3 / 7 -> 4.5 / 7 (written_why was marked by hand)",
        "4.5 / 7 -> 6.5 / 7 (the tests or their points changed)",
        "6.5 / 7 -> 5.8 / 7 (the deadline, an extension or the late policy changed)",
        "5.8 / 7 -> 3.1 / 4 (double is dropped for the whole class (unclear))",
        "3.1 / 4 -> 1.1 / 4 (a new hand-in)",
    ]
    assert "a bad test" in shown and "the root of 9 is not 3" in shown
    assert "waiver of tiny/double: dropped: unclear (by " in shown
    assert "score of tiny/written_why: 1.5 (by somebody" in shown


def test_marks_with_no_record_of_ours_are_the_starting_point(course):
    for folder in (".grader", ".grader-backups"):
        shutil.rmtree(course.root / folder)
    write_master(course.root, master())
    assert "ann: 3 / 7 -> 5 / 7" in grader("grade", "tiny", "--student", "ann", "--dry-run")


def test_lowered_points_cap_a_manual_mark_and_leave_it_in_the_gradebook(course):
    mark(course, 2)
    write_master(course.root, master(root_values=BAD_TEST, written_why=0.5))
    assert "written_why: 2 / 2 -> 0.5 / 0.5" in grader("grade", "tiny", "--student", "ann")
    assert scores()["ann"] == (3.5, 5.5) and "counts as 0.5" in flags("ann")[0]
    write_master(course.root, master(root_values=BAD_TEST))
    assert grade(course, students=["ann"])["ann"].score == 5 and not flags("ann")


def test_an_override_that_a_mended_test_overtakes_is_flagged_until_saved_again(course):
    mark(course, 1, "root-values")
    mark(course, 0, "double-two")  # on purpose below its test, which will give the same
    write_master(course.root, master())
    assert "is below the 2" in grader("grade", "tiny", "--student", "ann", "--dry-run")
    for _ in range(2):
        grade(course, students=["ann"])
        assert [flag.partition(":")[0] for flag in flags("ann")] == [
            "the manual mark of 1 on root-values is below the 2 that its test now gives"
        ]
    mark(course, 1, "root-values")
    grade(course, students=["ann"])
    assert not flags("ann")


@pytest.mark.parametrize(
    ("how", "expected", "words"),
    [
        ("--full-marks", {"ann": (5, 7), "bob": (3, 7), "cyd": (5, 7)}, "gets full marks"),
        ("--drop", {"ann": (3, 5), "bob": (1, 5), "cyd": (3, 5)}, "is dropped"),
    ],
)
def test_a_waiver_shows_everywhere_survives_grading_and_can_be_undone(course, how, expected, words):
    before, rows = scores(), gradebook_rows(course.root)
    grader("waive", "tiny", "root", how, "--reason", "<our fault>")
    assert "No mark changed" in grader("waive", "tiny", "root", how)
    grade(course, force=True, students=["ann"])
    assert scores() == expected and gradebook_rows(course.root) == rows
    waived = exported("tiny")["bob"]["questions"]["root"]["waived"]
    assert (waived["score"], waived["max_score"], waived["reason"]) == (2, 2, "<our fault>")
    for options in (["tiny", "--format", "csv"], ["tiny", "--format", "canvas"], []):
        assert f"root {words}" in grader("export", *options)
    grader("feedback", "tiny")
    grader("report", "tiny")
    page = (course.feedback_dir("ann", "tiny") / "tiny.html").read_text()
    assert f"{words} for the whole class (&lt;our fault&gt;)" in page and "a bad test" not in page
    assert words in (course.root / "reports/tiny.html").read_text()
    grader("waive", "tiny", "root", "--undo")
    assert scores() == before


def test_a_late_plug_in_sees_the_waived_score(course):
    configure(course, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    grader("deadline", "tiny", "2027-03-01 17:00")
    grader("waive", "tiny", "root", "--full-marks")
    assert scores()["ann"] == (0, 7)


@pytest.mark.parametrize("own", [False, True])
def test_nbgraders_export_and_the_courses_own_show_a_waiver(course, own):
    from nbgrader.apps import ExportApp

    if own:
        configure(course, 'c.ExportApp.plugin_class = "nbgrader.plugins.CsvExportPlugin"')
    mark(course, 9)
    grader("waive", "tiny", "double", "--drop")
    grader("waive", "tiny", "root", "--full-marks")
    rows = gradebook_rows(course.root)
    app = ExportApp()
    app.initialize(["--to", "stock.csv"])
    app.start()
    if own:
        grader("export", "--format", "plugin", "-o", "own.csv")
    for name in ["stock.csv", *["own.csv"] * own]:
        table = csv.DictReader((course.root / name).read_text().splitlines())
        found = {row["student_id"]: (row["score"], row["max_score"]) for row in table}
        assert found == {"ann": ("4.0", "4.0"), "bob": ("2.0", "4.0"), "cyd": ("2.0", "4.0")}
    assert gradebook_rows(course.root) == rows


def test_mistyped_names_get_the_nearest(course):
    assert "did you mean 'double'" in refusal("waive", "tiny", "duoble", "--drop")
    assert "did you mean 'tiny'" in refusal("waive", "tiyn", "double", "--drop")
    assert "test of the question 'double'" in refusal("waive", "tiny", "double-two", "--drop")
    assert "one of" in refusal("waive", "tiny", "double", "--drop", "--undo")
    assert "did you mean 'bob'" in refusal("history", "tiny", "bobb")
    assert "did you mean 'bob'" in refusal("excuse", "tiny", "ann", "bobb")
    assert not documents(course, "rulings")


def test_a_lost_waiver_stops_the_export(course):
    older = (course.root / "gradebook.db").read_bytes()
    waive(course, "tiny", "root", "dropped")
    (course.root / "gradebook.db").write_bytes(older)
    with pytest.raises(GraderError, match="grader restore"):
        scores()
    grader("restore")
    assert scores()["bob"] == (1, 5)
