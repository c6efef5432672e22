"""The students' copy of a course: nothing is written unless all of it is fit for their eyes."""

import re
from collections.abc import Sequence
from pathlib import Path

from grader.assignment.blueprint import Blueprint, load_blueprint
from grader.authoring.bundle import contents
from grader.authoring.bundle.writing import Changes, edited_files, write_folder, write_zip
from grader.authoring.leaks import find_leaks
from grader.authoring.release import stale_files
from grader.course import Course
from grader.errors import GraderError
from grader.installed import PACKAGE

_MARKER = re.compile(r"#+ *(BEGIN|END) (SOLUTION|HIDDEN TESTS)")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".db")


def write_bundle(course: Course, destination: Path, only: Sequence[str] = ()) -> Changes:
    """Write or update the bundle in a folder or a .zip. `only` names assignments; default all."""
    destination = destination.resolve()
    _refuse_overlap(course, destination)
    chosen = sorted({course.require(name) for name in only}) or course.assignments()
    # Weeks that are left out keep their secrets too.
    blueprints = {name: load_blueprint(course, name) for name in course.assignments()}
    for name in chosen:
        if stale_files(course, blueprints[name]):
            raise GraderError(
                f"The release of {name} is missing or differs from its master: "
                f"run `grader release {name}`, or leave it out with --only."
            )
    files = contents.gather(course, chosen)
    as_zip = destination.suffix.lower() == ".zip" and not destination.is_dir()
    edited = {} if as_zip else edited_files(destination)
    leaving = files | {str(destination / path): content for path, content in edited.items()}
    _refuse_leaks(course, list(blueprints.values()), leaving)
    return write_zip(destination, files) if as_zip else write_folder(destination, files)


def _refuse_overlap(course: Course, destination: Path) -> None:
    directory = course.directory
    own = [directory.source_directory, directory.release_directory, "notebooks", "answers"]
    folders = [PACKAGE, *((course.root / name).resolve() for name in own)]
    if course.root.is_relative_to(destination) or any(map(destination.is_relative_to, folders)):
        raise GraderError(
            f"{destination} overlaps the course's own files: "
            "choose a folder of its own, such as ../students."
        )


def _refuse_leaks(course: Course, blueprints: list[Blueprint], files: dict[str, bytes]) -> None:
    answers = {path.read_bytes() for path in (course.root / "answers").rglob("*") if path.is_file()}
    for path, content in files.items():
        text = content.decode(errors="ignore")
        if content.strip() and content in answers:
            leaks = ["a file of answers/"]
        elif path.startswith("notebooks/") and path.lower().endswith(_ARCHIVES):
            leaks = ["packed files, which cannot be checked for solutions"]
        elif path.endswith(".gz"):
            leaks = []
        else:
            leaks = [leak for blueprint in blueprints for leak in find_leaks(blueprint, text)]
            if path.endswith(".ipynb") and (marker := _MARKER.search(text)):
                leaks.append(f"a master's `{marker[0]}`")
        if leaks:
            raise GraderError(
                f"Nothing was written, because {path} holds {leaks[0]}: "
                "take that out, and bundle again."
            )
