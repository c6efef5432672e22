"""The students' copy of a course: nothing is written unless all of it is fit for their eyes."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.assignment.blueprint import Blueprint, load_blueprint
from grader.authoring.bundle import contents
from grader.authoring.bundle.packing import Unsearchable, unpacked
from grader.authoring.bundle.writing import (
    Changes,
    bundled_weeks,
    edited_files,
    write_folder,
    write_zip,
)
from grader.authoring.leaks import find_leaks
from grader.authoring.release import stale_files
from grader.course import Course
from grader.errors import GraderError
from grader.installed import PACKAGE
from grader.kit.mending.originals import ORIGINALS
from grader.text import to_text

_MARKER = re.compile(r"#+ *(BEGIN|END) (SOLUTION|HIDDEN TESTS)")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".db")


def write_bundle(
    course: Course, destination: Path, only: Sequence[str] = (), without: Sequence[str] = ()
) -> Changes:
    """Write or update the bundle in a folder or a .zip. `only` names assignments; default all.

    The weeks that the bundle has already stay in it, unless `without` names them.
    """
    destination = destination.resolve()
    refuse_overlap(course, destination)
    as_zip = destination.suffix.lower() == ".zip" and not destination.is_dir()
    earlier = bundled_weeks(destination)
    unwanted = {name if name in earlier else course.require(name) for name in without}
    asked = {course.require(name) for name in only}
    if both := sorted(asked & unwanted):
        raise GraderError(f"{both[0]} is named by --only and by --without: name it once.")
    if gone := sorted(earlier - unwanted - set(course.assignments())):
        raise GraderError(
            f"{destination} has {gone[0]}, which the course no longer has: "
            f"take it out with --without {gone[0]}."
        )
    usual = earlier if earlier and unwanted else set(course.assignments())
    chosen = sorted(((asked or usual) | earlier) - unwanted)
    files = checked_files(course, chosen, {} if as_zip else edited_files(destination), destination)
    changes = write_zip(destination, files) if as_zip else write_folder(destination, files)
    changes.weeks = chosen
    return changes


def checked_files(
    course: Course, chosen: list[str], edited: dict[str, bytes], destination: Path
) -> dict[str, bytes]:
    """The bundle of these weeks. It is refused if it, or what was `edited` in it, has a secret."""
    # Weeks that are left out keep their secrets too.
    blueprints = {name: load_blueprint(course, name) for name in course.assignments()}
    for name in chosen:
        if stale_files(course, blueprints[name]):
            raise GraderError(
                f"The release of {name} is missing or differs from its master: "
                f"run `grader release {name}`, or leave it out with --without {name}."
            )
    files = contents.gather(course, chosen)
    leaving = files | {str(destination / path): content for path, content in edited.items()}
    _refuse_leaks(course, list(blueprints.values()), leaving)
    notebooks = (path for path in files if path.endswith(".ipynb"))
    return files | {f"{ORIGINALS}/{path}": files[path] for path in notebooks}


def refuse_overlap(course: Course, destination: Path) -> None:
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
        if leak := next(_leaks(blueprints, answers, path, content), None):
            raise GraderError(
                f"Nothing was written, because {path} holds {leak}: "
                "take that out, and bundle again."
            )


def _leaks(
    blueprints: list[Blueprint], answers: set[bytes], path: str, content: bytes
) -> Iterator[str]:
    is_kit = path.startswith("grader/")
    if is_kit and path.endswith(".gz"):
        return  # the digits
    try:
        if path.startswith("notebooks/") and path.lower().endswith(_ARCHIVES):
            raise Unsearchable
        parts = list(unpacked(content))
    except Unsearchable:
        yield "packed files, which cannot be checked for solutions"
        return
    for part in parts:
        if part.strip() and part in answers:
            yield "a file of answers/"
        text = to_text(part)[0]
        yield from (leak for blueprint in blueprints for leak in find_leaks(blueprint, text))
        is_notebook = path.endswith(".ipynb") or '"nbformat"' in text
        if is_notebook and not is_kit and (marker := _MARKER.search(text)):
            yield f"a master's `{marker[0]}`"
