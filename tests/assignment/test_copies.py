"""A stray copy beside a master, and a real second notebook."""

import pytest

from grader.assignment.blueprint import load_blueprint
from grader.assignment.conversion import masters
from grader.authoring.release import release_assignment
from grader.errors import GraderError
from tests.courses import answer, default_cells, make_course, submit, test_cell, write_master


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


def stems(course):
    return {path.stem for path in masters(course, "tiny")}


@pytest.mark.parametrize(
    "name",
    [
        "tiny-Copy1",
        "tiny (1)",
        "tiny_old",
        "Copy of tiny",
        "tiny (Sam Example's conflicted copy 2027-03-01)",
        "tiny.sync-conflict-20270301-101500-ABCDEFG",
    ],
)
def test_a_copy_is_no_notebook_even_if_it_is_an_older_one(course, name):
    cells = default_cells()[:-2]
    cells[4].source = "assert double(5) == 10"
    write_master(course.root, cells, notebook=name)
    write_master(course.root, default_cells(), notebook="Untitled")
    assert stems(course) == {"tiny"}


def test_a_copy_is_not_released_and_adds_no_points(course):
    write_master(course.root, default_cells(), notebook="tiny-Copy1")
    assert "is a copy of tiny.ipynb" in " ".join(release_assignment(course, "tiny"))
    assert [path.name for path in course.release_dir("tiny").iterdir()] == ["tiny.ipynb"]
    assert load_blueprint(course, "tiny").max_score == 7


@pytest.mark.parametrize("name", ["tiny (2)", "tiny-Copy1", "tiny_final", "part2"])
def test_other_questions_under_the_same_ids_are_a_second_notebook(course, name):
    cells = [answer("double", "words = text.split()"), test_cell("double-two", "assert words")]
    write_master(course.root, [*default_cells()[:2], *cells], notebook=name)
    assert stems(course) == {"tiny", name}


@pytest.mark.parametrize("name", ["tiny-v2", "tiny_final", "tiny-DESKTOP-4F2", "tiny 2"])
def test_two_versions_stop_the_command(course, name):
    write_master(course.root, default_cells(), notebook=name)
    with pytest.raises(GraderError, match="move the one that is not the master"):
        load_blueprint(course, "tiny")


def test_a_twin_that_the_class_never_got_stops_the_command(course):
    release_assignment(course, "tiny")
    submit(course, "ann")
    write_master(course.root, default_cells(), notebook="mine")
    with pytest.raises(GraderError, match="have the same questions"):
        stems(course)


@pytest.mark.parametrize("name", ["tiny-Copy1", "tiny-v2"])
def test_a_class_that_was_given_both_keeps_both(course, name):
    release_assignment(course, "tiny")
    submit(course, "ann")
    write_master(course.root, default_cells(), notebook=name)
    release = course.release_dir("tiny")
    (release / f"{name}.ipynb").write_bytes((release / "tiny.ipynb").read_bytes())
    assert stems(course) == {"tiny", name}
