"""`grader compare` on a course that plain nbgrader graded, and that has never heard of us."""

import subprocess

import pytest
from nbgrader.converters import Autograde, GenerateAssignment

from grader.comparison import compare_assignments
from grader.errors import GraderError
from tests.configuration.own_course import own_course, start
from tests.courses import default_cells, submit, test_cell, write_master
from tests.helpers import GRADER, snapshot

OFFICE = """
    from pathlib import Path
    from nbgrader.plugins import BasePlugin
    from nbgrader.preprocessors import NbGraderPreprocessor

    def log(**_):
        with Path(__file__).with_name("called.log").open("a") as file:
            file.write("called")

    class LateDays(BasePlugin):
        def late_submission_penalty(self, *_):
            return log()

    class Counting(NbGraderPreprocessor):
        def preprocess(self, nb, resources):
            count = Path("count.txt")
            count.write_text(count.read_text() + "|")
            return nb, resources
"""
FALSE = test_cell("root-false", "root(16) == 4")


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    top = tmp_path_factory.mktemp("theirs")
    root = top / "course"
    config = f"""
        c.CourseDirectory.root = "{root}"
        c.CourseDirectory.db_url = "sqlite:///{top}/marks.db"
        c.CourseDirectory.groupshared = True
        c.BaseConverter.post_convert_hook = "office.log"
        c.AssignLatePenalties.plugin_class = "office.LateDays"
        c.GenerateAssignment.preprocessors.append("office.Counting")
    """
    course = own_course(root, config, [*default_cells(), FALSE], plug_in=None, office=OFFICE)
    (root / "count.txt").touch()
    start(course, GenerateAssignment)
    warns = "import sys\ndef double(x):\n    print('careful', file=sys.stderr)\n    return 2 * x"
    slips = "def root(x):\n    return 0 if x == 16 else abs(x) ** 0.5"
    submit(course, "ann", {"double": warns, "root": slips}, timestamp="2027-03-02 00:00:00 UTC")
    start(course, Autograde)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("tiny", duedate="2027-03-01 00:00:00 UTC")
        gradebook.find_grade("double-two", "tiny", "tiny", "ann").manual_score = 0.5
        gradebook.db.commit()
    submit(course, "ben", name="Copy of tiny.ipynb")
    submit(course, "cy", b"{")
    return course


def everything(course):
    top = course.root.parent
    return snapshot(top), {path: path.stat().st_mode for path in top.rglob("*")}


def test_each_difference_is_shown_with_its_reason_and_nothing_changes(theirs):
    before = everything(theirs)
    done = subprocess.run([*GRADER, "compare"], cwd=theirs.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert everything(theirs) == before
    said = " ".join(done.stdout.split())
    for part in (
        "tiny/double-two: 0 in the gradebook, 1 here Under nbgrader it failed for writing to "
        "stderr: `careful`; here it passes (your manual mark of 0.5 still counts instead)",
        "tiny/root-false: 1 in the gradebook, 0 here Under nbgrader it ended in `False`",
        "tiny, ben submission: no mark in the gradebook, 6 here",
        "Copy of tiny.ipynb",
        "status is `unreadable`",
        "tiny: 3 submissions, 5 marks, 5 differences.",
    ):
        assert part in said
    assert "root-values" not in said and "written_why" not in said
    assert "post_convert_hook is not called" in done.stderr


def test_changes_to_the_master_are_told_as_such(theirs):
    cells = [each for each in default_cells() if each.id != "double-two"]
    cells[7] = test_cell("root-values", "assert root(4) == 3, 'not 3'", points=2)
    master = (theirs.source_dir("tiny") / "tiny.ipynb").read_bytes()
    path = write_master(theirs.root, [*cells, FALSE, test_cell("root-new", "assert root(1) == 1")])
    try:
        before = everything(theirs)
        (comparison,) = compare_assignments(theirs, ["tiny"], jobs=1)
        assert everything(theirs) == before
    finally:
        path.write_bytes(master)
    reasons = {change.what: change.reason for change in comparison.changes}
    assert reasons["tiny/double-two"] == "The master no longer has this cell"
    assert reasons["tiny/root-new"].startswith("The master has gained this cell")
    assert reasons["tiny/root-values"].startswith("The test has changed")
    assert reasons["tiny/root-values"].endswith("here: not 3")


def test_a_course_with_no_gradebook_has_nothing_to_compare(tmp_path):
    course = own_course(tmp_path, plug_in=None)
    submit(course, "ann")
    with pytest.raises(GraderError, match="no marks to compare with"):
        list(compare_assignments(course, ["tiny"]))
    assert not (tmp_path / "gradebook.db").exists() and not course.state_dir.exists()
