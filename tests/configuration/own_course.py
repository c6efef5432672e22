"""Somebody else's course: their config, their modules, and nbgrader's commands run in-process."""

import contextlib
import textwrap
from pathlib import Path

from nbformat.v4 import new_markdown_cell
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from grader.course import Course
from tests.courses import default_cells, write_master

TWO_LINES = "from grader.plugin import configure\nconfigure(c)"


def own_course(root, config="", cells=None, plug_in="last", **modules):
    """`plug_in` says where our two lines stand: "first", "last", or None for nowhere."""
    write_master(root, cells or default_cells())
    for name, source in modules.items():
        Path(root, f"{name}.py").write_text(textwrap.dedent(source))
    first, last = (TWO_LINES if plug_in == place else "" for place in ("first", "last"))
    lines = ["c = get_config()", first, textwrap.dedent(config), last]
    Path(root, "nbgrader_config.py").write_text("\n".join(lines))
    return Course.open(root)


def formgrader(course):
    """What Formgrader's buttons call."""
    return NbGraderAPI(CourseDirectory(config=course.config), config=course.config)


def start(course, converter, assignment="tiny", **options):
    """What `nbgrader COMMAND ASSIGNMENT` calls."""
    directory = CourseDirectory(config=course.config, assignment_id=assignment)
    if not course.config.GenerateAssignment.get("no_database"):
        with course.gradebook():  # nbgrader takes seconds to make one
            pass
    with contextlib.chdir(course.root):
        converter(coursedir=directory, config=course.config, **options).start()


def task(name, text, points=3):
    cell = new_markdown_cell(text, id=name)
    roles = {"grade": False, "solution": False, "locked": True, "task": True}
    cell.metadata.nbgrader = {**roles, "grade_id": name, "schema_version": 3, "points": points}
    return cell
