"""What `run_autograder` runs on Gradescope: grade one submission, and write results.json."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import TextIO

from grader.assignment.blueprint import Blueprint
from grader.assignment.form import Form
from grader.authoring.gradescope.assignment import FOLDER, load_assignment
from grader.authoring.gradescope.results import Entry, with_marks, without_marks
from grader.errors import GraderError
from grader.execution.job import ExecutionError
from grader.execution.sandbox import linux
from grader.execution.sandbox.choice import choose_sandbox
from grader.files import list_files
from grader.gradebook.secret import hold_secret
from grader.grading.batch import Batch
from grader.grading.jobs import Attempt
from grader.marks import Marks
from grader.repair.finding import find_notebooks

_NOBODY = 65534
_NOT_GRADED = "The autograder did not finish, so this 0 is not your mark. Tell your instructor."


def main(root: Path) -> None:
    (root / "results").mkdir(exist_ok=True)
    # Opened first, as this process may give up the right to open it.
    with (root / "results" / "results.json").open("w") as results:
        _write(results, without_marks(_NOT_GRADED))
        try:
            _write(results, outcome := _grade(root))
            print(*outcome.get("extra_data", {}).get("for_the_instructor", []), sep="\n")
        except (GraderError, ExecutionError) as error:
            sys.exit(str(error))


def _grade(root: Path) -> Entry:
    course, blueprint, visibility = load_assignment(root / "source" / FOLDER)
    folder = root / "submission"
    found = find_notebooks(blueprint, folder, list_files(folder, course.directory.ignore))
    if not found.notebooks:
        wanted = ", ".join(f"{name}.ipynb" for name in blueprint.notebooks)
        return without_marks(
            f"Your submission is unreadable: {'; '.join(found.notes)}. "
            f"Save {wanted} in JupyterLab, and submit again."
        )
    if choose_sandbox(course.settings.sandbox) == "none":
        hold_secret(course)
        give_up_root([course.root, root / "submission_metadata.json"])

    def mark(version: Blueprint) -> Marks:
        with Batch(course, version, jobs=1) as marker:
            marker.warm_up()  # it stops here if a module of the course's kernel is missing
            marks = marker.mark(Attempt(found.notebooks, found.files))
        marks.notes[:0], marks.flags[:0] = found.notes, found.flags
        return marks

    if visibility == "visible" or not any(f.hidden_lines for f in blueprint.notebooks.values()):
        preview = marks = mark(blueprint)
    else:
        preview, marks = mark(_without_hidden_tests(blueprint)), mark(blueprint)
    return with_marks(blueprint, marks, preview, visibility)


def give_up_root(secrets: list[Path]) -> None:
    """Where a container allows no sandbox, file permissions keep students from the masters."""
    if os.geteuid() != 0:
        raise GraderError("Without a sandbox the masters can be hidden only by root: run as root.")
    for path in filter(Path.exists, secrets):
        os.chown(path, 0, 0)
        path.chmod(0o700)
    os.chdir("/")
    os.setgroups([])
    os.setgid(_NOBODY)
    os.setuid(_NOBODY)
    # Students' code will have the same user id, and must not read this process's memory or files.
    linux.prctl(linux.PR_SET_DUMPABLE, 0)
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    tempfile.tempdir = None
    os.environ["HOME"] = tempfile.mkdtemp()


def _without_hidden_tests(blueprint: Blueprint) -> Blueprint:
    forms = {}
    for name, form in blueprint.notebooks.items():
        forms[name] = Form(name, form.master, form.release, form.release)
        forms[name].questions = form.questions
    return Blueprint(blueprint.name, forms, blueprint.files)


def _write(file: TextIO, results: Entry) -> None:
    file.seek(0)
    file.write(json.dumps(results, indent=2))
    file.truncate()
    file.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
