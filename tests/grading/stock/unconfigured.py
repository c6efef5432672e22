"""Stock nbgrader with no settings, in a process where the plug-in has never been loaded.

Run with a course folder, it answers each line "release NAME" or "grade NAME" with a line of JSON.
"""

import json
import logging
import sys
from contextlib import suppress
from pathlib import Path

sys.modules.setdefault("rfc3987_syntax", None)  # slow to build, and jsonschema does without it

from nbgrader.api import Gradebook  # noqa: E402
from nbgrader.converters import Autograde, GenerateAssignment  # noqa: E402
from nbgrader.converters.base import NbGraderException  # noqa: E402
from nbgrader.coursedir import CourseDirectory  # noqa: E402

QUIET = logging.Logger("quiet", logging.CRITICAL + 1)


def release(course):
    GenerateAssignment(coursedir=course, log=QUIET).start()


def grade(course):
    """Each student's scores by cell; None for one whose submission stock gave up on."""
    with suppress(NbGraderException):
        Autograde(coursedir=course, log=QUIET).start()
    with Gradebook(course.db_url) as gradebook:
        return {
            submission.student_id: scores(submission) if was_kept(course, submission) else None
            for submission in gradebook.assignment_submissions(course.assignment_id)
        }


def was_kept(course, submission):
    step, student = course.autograded_directory, submission.student_id
    return Path(course.format_path(step, student, course.assignment_id)).exists()


def scores(submission):
    grades = (grade for notebook in submission.notebooks for grade in notebook.grades)
    return {grade.name: grade.auto_score for grade in grades}


if __name__ == "__main__":
    for line in sys.stdin:
        command, name = line.split()
        course = CourseDirectory(root=sys.argv[1], assignment_id=name)
        print(json.dumps({"release": release, "grade": grade}[command](course)), flush=True)
