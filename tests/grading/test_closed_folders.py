"""A student's folder that cannot be read is that student's error, and the class goes on."""

import json
import subprocess
import sys

from tests.courses import default_cells, submit, write_master

CLOSED = {
    "student": ("..", 0),
    "folder": (".", 0),
    "unsearchable": (".", 0o444),
    "notebook": ("tiny.ipynb", 0),
    "stamp": ("timestamp.txt", 0),
    "secret": ("submission_secret.txt", 0),
}
WEEK = """
import sys
from pathlib import Path

sys.modules["rfc3987_syntax"] = None  # slow to import, and not needed
from grader.course import Course
from grader.execution.sandbox import linux
from grader.grading.batch import grade_assignment
from grader.reporting.exports.files import export_to_file
from grader.reporting.feedback import write_feedback
from grader.reporting.returning.lms import pack_feedback
from grader.reporting.report import write_report

if linux.SUPPORTED:
    linux.drop_privileges()  # or root could read it all
course = Course.open()
grade_assignment(course, "tiny", jobs=1)
write_report(course, "tiny")
write_feedback(course, "tiny")
pack_feedback(course, "tiny", Path("feedback.zip"))
export_to_file(course, None, "json", Path("totals.json"))
print(*export_to_file(course, "tiny", "json", Path("marks.json")), sep="\\n")
"""


def test_grade_export_report_and_feedback_go_on(course):
    write_master(course.root, default_cells(), "not-yet-due")
    for student in ["ann", *CLOSED]:
        folder = submit(course, student, timestamp="2026-01-01 10:00 UTC").parent
        (folder / "submission_secret.txt").write_text("sample")
    paths = {s: (course.submitted_dir(s, "tiny") / CLOSED[s][0]).resolve() for s in CLOSED}
    for student, path in paths.items():
        path.chmod(CLOSED[student][1])
    try:
        command = [sys.executable, "-c", WEEK]
        done = subprocess.run(command, cwd=course.root, capture_output=True, text=True)
    finally:
        for path in paths.values():
            path.chmod(0o700)
    assert done.returncode == 0, done.stderr
    ann, *others = json.loads((course.root / "marks.json").read_text())
    assert ann["score"] == 5 and (course.feedback_dir("ann", "tiny") / "tiny.html").exists()
    assert {row["student"]: row["status"] for row in others} == dict.fromkeys(CLOSED, "error")
    assert all("Permission denied" in row["flags"][0]["text"] for row in others)
    assert f"{len(CLOSED)} students: {', '.join(sorted(CLOSED))}." in done.stdout
    assert list(json.loads((course.root / "totals.json").read_text())[0]["assignments"]) == ["tiny"]
