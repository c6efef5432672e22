"""Tiny pure-Python courses, quick to grade."""

import textwrap
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.assignment.blueprint import load_blueprint
from grader.course import Course

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
RIGHT = {
    "double": "def double(x):\n    return x * 2",
    "root": "def root(x):\n    return math.sqrt(abs(x))",
}
WRONG = {"double": "def double(x):\n    return x + 2", "root": "def root(x):\n    return x / 2"}


def _marked(cell, name, **roles):
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = {**defaults, **roles, "grade_id": name, "schema_version": 3}
    cell.id = name
    return cell


def given(name, source, tags=()):
    cell = _marked(new_code_cell(textwrap.dedent(source).strip()), name, locked=True)
    if tags:
        cell.metadata.tags = list(tags)
    return cell


def answer(name, source):
    return _marked(new_code_cell(textwrap.dedent(source).strip()), name, solution=True)


def test_cell(name, source, points=1):
    cell = new_code_cell(textwrap.dedent(source).strip())
    return _marked(cell, name, grade=True, locked=True, points=points)


test_cell.__test__ = False  # pytest would collect it wherever it is imported


def written(name, text, points=2):
    return _marked(new_markdown_cell(text), name, grade=True, solution=True, points=points)


def default_cells():
    """double: 1 + 2 points, root: 2 points, written_why: 2 points by hand."""
    return [
        new_markdown_cell("# A tiny assignment"),
        given("setup", "import math"),
        new_markdown_cell("Write `double(x)`, which returns twice its argument."),
        answer(
            "double",
            "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION",
        ),
        test_cell("double-two", "assert double(2) == 4, 'two doubled is not 4'"),
        test_cell(
            "double-more",
            """
            # Hidden checks try other numbers.
            ### BEGIN HIDDEN TESTS
            assert double(918273) == 1836546, 'a large number is not doubled: is 2 added?'
            ### END HIDDEN TESTS
            """,
            points=2,
        ),
        new_markdown_cell("Write `root(x)`: the square root of the size of x."),
        answer(
            "root",
            "def root(x):\n    ### BEGIN SOLUTION\n    return abs(x) ** 0.5\n    ### END SOLUTION",
        ),
        test_cell(
            "root-values",
            """
            assert math.isclose(root(9), 3), 'the root of 9 is not 3'
            ### BEGIN HIDDEN TESTS
            assert abs(root(-5476) - 74) < 1e-9, 'a negative number fails: is its size taken?'
            ### END HIDDEN TESTS
            """,
            points=2,
        ),
        new_markdown_cell("Why does `root` take the size first?"),
        written("written_why", "A negative number has no real root."),
    ]


def write_master(root, cells, assignment="tiny", notebook=None):
    path = Path(root, "source", assignment, f"{notebook or assignment}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
    return path


def make_course(root, cells=None, assignment="tiny", config=""):
    """A course of one assignment, with our plug-in; `config` is added to nbgrader_config.py."""
    write_master(root, cells or default_cells(), assignment)
    lines = ["from grader.plugin import configure", "c = get_config()", "configure(c)", config]
    Path(root, "nbgrader_config.py").write_text("\n".join(lines))
    return Course.open(root)


def submit(course, student, work=RIGHT, assignment="tiny", name=None, timestamp=None):
    """Hand in `work`: answers by question, a notebook, or a file's bytes. Returns the file."""
    if isinstance(work, dict) and "cells" not in work:
        work = load_blueprint(course, assignment).notebooks[assignment].answered(work)
    if not isinstance(work, bytes):
        work = nbformat.v4.writes(work).encode()
    path = course.submitted_dir(student, assignment) / (name or f"{assignment}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(work)
    if timestamp:
        (course.submitted_dir(student, assignment) / "timestamp.txt").write_text(timestamp)
    return path
