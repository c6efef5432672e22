"""Plugs the grader into stock nbgrader, from nbgrader_config.py.

nbgrader's preprocessors come too late to find a renamed file, read broken JSON or notice that a
submission changed. So `autograde` and `generate_feedback` hand over whole, and Formgrader's buttons
with them. They do so only for a course whose config calls `configure`.
"""

import fnmatch
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade, is_solution
from traitlets.config import Config

from grader.course import Course
from grader.errors import GraderError


def configure(config: Config) -> None:
    config.Grader.handles_nbgrader = True
    config.ExportApp.plugin_class = "grader.reporting.exports.stock_export.HonestCsvExport"
    config.HTMLExporter.preprocessors = ["grader.reporting.formgrader_names.EscapeNames"]
    *clearing, checksums, validation = GenerateAssignment.class_traits()["preprocessors"].default()
    finishing = ["grader.plugin.TrimTests", checksums, validation, "grader.plugin.StampOutline"]
    config.GenerateAssignment.preprocessors = [*clearing, *finishing]
    # nbgrader runs `alembic` to make a gradebook, which fails if the environment is not activated.
    scripts, path = str(Path(sys.executable).parent), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([path, scripts])
    _hand_over(Autograde, _autograde)
    _hand_over(GenerateFeedback, _generate_feedback)
    _hand_over(GenerateAssignment, _generate_assignment)


class TrimTests(NbGraderPreprocessor):
    """Removes the blank lines that stood before a cell's hidden tests."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, _: int
    ) -> tuple[NotebookNode, Any]:
        if is_grade(cell) and not is_solution(cell):
            cell.source = cell.source.rstrip()
        return cell, resources


class StampOutline(NbGraderPreprocessor):
    """Lists the cells in the notebook's metadata, so that 'before you hand in' sees a deletion."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        from grader.kit.hand_in.outline import stamp

        stamp(nb)
        return nb, resources


def _hand_over(converter_class: Any, action: Callable[[Any, Course, str], None]) -> None:
    stock_start = getattr(converter_class.start, "__wrapped__", converter_class.start)

    @functools.wraps(stock_start)
    def start(converter: Any) -> None:
        if not converter.config.Grader.get("handles_nbgrader") or _wants_stock(converter):
            return stock_start(converter)
        try:
            course = Course(converter.config, converter.coursedir)
            pattern = course.directory.assignment_id
            for assignment in fnmatch.filter(course.assignments(), pattern) or [pattern]:
                action(converter, course, course.require(assignment))
        except (GraderError, OSError) as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    converter_class.start = start


def _wants_stock(converter: Any) -> bool:
    """Options that ask for something other than our work: no database, or no execution."""
    runs_nothing = isinstance(converter, Autograde) and not converter.config.Execute.get(
        "enabled", True
    )
    return runs_nothing or getattr(converter, "no_database", False)


def _chosen_students(course: Course, assignment: str) -> list[str]:
    pattern = course.directory.student_id
    students = [
        s for s in course.submitters(assignment) if s == pattern or fnmatch.fnmatch(s, pattern)
    ]
    if not students:
        raise GraderError(f"No submission matches {course.submitted_dir(pattern, assignment)}.")
    return students


def _autograde(converter: Autograde, course: Course, assignment: str) -> None:
    from grader.gradebook.results import load_results
    from grader.grading.batch import grade_assignment

    students = _chosen_students(course, assignment)
    summary = grade_assignment(course, assignment, force=converter.force, students=students)
    for result in load_results(course, assignment):
        if result.student in students:
            score = "" if result.score is None else f", {result.score:g} of {result.max_score:g}"
            converter.log.info("%s: %s%s", result.student, result.status, score)
            for flag in result.flags:
                converter.log.warning("%s: %s", result.student, flag.text)
    for warning in summary.warnings:
        converter.log.warning("%s", warning)
    if summary.statuses["error"]:
        raise GraderError(
            "Some submissions could not be graded: mend the cause above and run again."
        )


def _generate_feedback(converter: GenerateFeedback, course: Course, assignment: str) -> None:
    from grader.reporting.feedback import write_feedback

    for page in write_feedback(course, assignment, _chosen_students(course, assignment)):
        converter.log.info("Wrote %s", page)


def _generate_assignment(converter: GenerateAssignment, course: Course, assignment: str) -> None:
    from grader.authoring.release import release_assignment

    course.settings.strict = False  # what stock would release, its own command still releases
    for warning in release_assignment(course, assignment):
        converter.log.warning("%s", warning)
    converter.log.info("Wrote %s", course.release_dir(assignment))
