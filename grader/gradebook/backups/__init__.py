"""Noticing lost state. Each command compares the course with its last backup, then makes a new one.

A course with no backup yet, such as one that plain nbgrader graded, has lost nothing.
"""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import GraderError
from grader.files import write_atomically
from grader.gradebook.backups.image import Age, Contents, read_contents, take_image
from grader.gradebook.backups.vault import REMADE, Vault, dated_name
from grader.gradebook.database import explained, gradebook_name, sqlite_file
from grader.sharing import staff_only

if TYPE_CHECKING:
    from grader.course import Course


class LostState(GraderError):
    pass


def vault_of(course: "Course") -> Vault:
    return Vault(course.root, course.state_dir, course.directory.groupshared)


def check_and_back_up(course: "Course") -> None:
    """Raise LostState if something that was backed up has gone, and else back up afresh."""
    if course.is_guarded:
        with staff_only(course.directory.groupshared):
            course.close_to_others()
            _check_and_back_up(course, is_ours=False)


@contextmanager
def guarded(course: "Course") -> Iterator[None]:
    """Around the work of a command that holds the course's lock."""
    _check_and_back_up(course, is_ours=False)
    _busy(course).touch()
    try:
        yield
    except BaseException:
        with suppress(GraderError):
            _check_and_back_up(course, is_ours=True)
        raise
    _check_and_back_up(course, is_ours=True)


def set_aside(course: "Course", image: bytes | None = None) -> Path:
    """A copy of the gradebook that no later backup displaces."""
    if image is None:
        image, _ = take_image(course.directory.db_url, course.settings.lock_seconds)
    path = course.state_dir / "backups" / dated_name()
    path.parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically(path, image or b"")
    return path


def gradebook_loss(course: "Course", image: bytes, age: Age) -> str:
    """What the last backup has and this image has lost, in words."""
    latest = vault_of(course).latest()
    earlier = latest[0].read_bytes() if latest else b""
    if image == earlier:
        return ""
    with explained(course.directory.db_url):
        now = read_contents(image)
    try:
        before = read_contents(earlier)
    except sqlite3.DatabaseError:
        return ""  # the backup is what was damaged, and the next takes its place
    replaced = bool(latest and not age.follows(latest[1]))
    lost = _lost_entries(course, before, now, replaced)
    return ", ".join(f"{kind}: {count}" for kind, count in lost.items())


def state_loss(course: "Course") -> dict[Path, str]:
    """Without what grading makes again, and assignments that have left the course."""
    lost = vault_of(course).lost_files(changed_too=not _busy(course).exists())
    names = {form for name in course.assignments() for form in (name, f"{name}.json")}
    return {n: how for n, how in lost.items() if n.parts[0] not in REMADE and n.parts[1] in names}


def _busy(course: "Course") -> Path:
    """There while a command writes, and after one was killed: a changed file is then no loss."""
    return course.state_dir / "busy"


def _check_and_back_up(course: "Course", is_ours: bool) -> None:
    """`is_ours` at the end of the command that made the changes."""
    vault, db_url = vault_of(course), course.directory.db_url
    _refuse_stray_gradebook(course)
    with vault.turn():
        latest = vault.latest()
        image, age = take_image(db_url, course.settings.lock_seconds, latest and latest[1])
        problems = _describe(course, state_loss(course))
        if image is not None and (loss := gradebook_loss(course, image, age)):
            problems.append(
                f"{gradebook_name(db_url)} was emptied, deleted or replaced by an older one, and "
                f"differs from its last backup ({loss})"
            )
        if problems:
            raise LostState(
                f"Stopped, since marks could change: {'; '.join(problems)}. Run `grader restore` "
                f"to put back what {vault.folder} holds, or `grader restore --accept` to go on "
                "with the course as it is now."
            )
        try:
            if image and (latest or read_contents(image) != Contents()):
                vault.make()
                vault.add_gradebook(image, age)
            if is_ours or not _busy(course).exists():
                vault.mirror_state()
            if is_ours:
                _busy(course).unlink(missing_ok=True)
        except OSError as error:  # a course that may only be read can still be exported
            logging.getLogger("grader").warning("Warning: no backup was made (%s).", error)


def _lost_entries(
    course: "Course", before: Contents, now: Contents, replaced: bool
) -> Counter[str]:
    """In a gradebook that was not replaced, a changed mark is somebody's edit."""
    assignments = set(course.assignments())
    # Whoever is removed from the gradebook and from submitted/ alike has left the course.
    vanished = {
        row
        for row, (name, student) in before.submissions.items()
        if row not in now.submissions
        if name in assignments and course.submitted_dir(student, name).is_dir()
    }
    lost: Counter[str] = Counter()
    for entry in before.entries | now.entries:
        kind, owner, key = entry
        if before.entries.get(entry) == now.entries.get(entry):
            continue
        was_known = entry in before.entries or owner in before.submissions
        if owner in vanished or (replaced and was_known):
            lost[kind] += 1
    return lost


def _describe(course: "Course", lost: dict[Path, str]) -> list[str]:
    if lost and not any((course.state_dir / name.parts[0]).exists() for name in lost):
        parts = ", ".join(sorted({f"{name.parts[0]}/" for name in lost}))
        return [f"{course.state_dir} has lost {parts}"]
    words = {"missing": "is missing", "changed": "is damaged, edited, or an older or newer one"}
    lines = [f"{course.state_dir / name} {words[how]}" for name, how in sorted(lost.items())]
    return lines if len(lines) < 5 else [*lines[:3], f"so are {len(lines) - 3} more files"]


def _refuse_stray_gradebook(course: "Course") -> None:
    """Plain nbgrader ends a path at its first ?, and keeps the marks in a file of that name."""
    path = sqlite_file(course.directory.db_url)
    if path and not path.exists() and (stray := Path(str(path).partition("?")[0])).is_file():
        with stray.open("rb") as file:
            if file.read(15) == b"SQLite format 3":
                raise LostState(
                    f"The ? in this course's path made nbgrader keep its marks in {stray}: "
                    f"move that file to {path}, and run this again."
                )
