"""Masters to release/, whole or not at all."""

import json
import shutil
from pathlib import Path

import nbformat

from grader.assignment.blueprint import Blueprint, load_blueprint
from grader.authoring.lint import lint_master
from grader.course import Course
from grader.errors import GraderError
from grader.files import list_files, replacing_folder
from grader.gradebook.schema import sync_assignment


def release_assignment(course: Course, assignment: str) -> list[str]:
    """Write release/ASSIGNMENT and bring the gradebook in line. Returns warnings."""
    return release_assignments(course, [assignment])


def release_assignments(course: Course, assignments: list[str]) -> list[str]:
    """As `release_assignment`, but a fault in any master stops all before anything is written."""
    names = [course.require(assignment) for assignment in assignments]
    problems = [problem for name in names for problem in lint_master(course, name)]
    if fatal := [str(problem) for problem in problems if problem.fatal]:
        raise GraderError("\n".join([*fatal, "Nothing was released: mend that and release again."]))
    warnings = [str(problem) for problem in problems]
    blueprints = [load_blueprint(course, name) for name in names]
    with course.lock():
        for blueprint in blueprints:
            with replacing_folder(course.release_dir(blueprint.name)) as draft:
                _write(course, blueprint, draft)
                if backup := sync_assignment(course, blueprint):
                    warnings.append(
                        f"Removed cells had manual marks or comments; {backup} has them."
                    )
    return warnings


def release_files(blueprint: Blueprint) -> dict[str, bytes]:
    notebooks = blueprint.notebooks.items()
    texts = {f"{name}.ipynb": nbformat.writes(form.release) + "\n" for name, form in notebooks}
    return blueprint.files | {name: text.encode() for name, text in texts.items()}


def stale_files(course: Course, blueprint: Blueprint) -> list[str]:
    """The files of release/ASSIGNMENT that are missing, extra or not what the masters give."""
    wanted = release_files(blueprint)
    present = list_files(course.release_dir(blueprint.name), course.directory.ignore)
    same = {n for n in wanted.keys() & present.keys() if _same(n, wanted[n], present[n])}
    return sorted((wanted.keys() | present.keys()) - same)


def _write(course: Course, blueprint: Blueprint, folder: Path) -> None:
    for name, content in release_files(blueprint).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if name in blueprint.files:  # a script stays executable
            shutil.copymode(course.source_dir(blueprint.name) / name, folder / name)


def _same(name: str, wanted: bytes, path: Path) -> bool:
    if not name.endswith(".ipynb"):
        return wanted == path.read_bytes()
    try:
        notebooks = [json.loads(content) for content in (wanted, path.read_bytes())]
        for notebook in notebooks:
            for cell in notebook["cells"]:
                cell.pop("id", None)  # nbformat draws random ones for a master that has none
    except (ValueError, KeyError, TypeError, AttributeError):
        return False
    return notebooks[0] == notebooks[1]
