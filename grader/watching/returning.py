"""Putting a page where its student finds it: in the exchange, or else in feedback/."""

import secrets
from contextlib import suppress
from pathlib import Path

from nbgrader.utils import notebook_hash

from grader.configuration.sharing import share_tree
from grader.course import Course
from grader.files import RECEIPTS, write_atomically
from grader.reporting.receipt import is_receipt
from grader.text import short_text
from grader.watching.arrivals import HandIn

Pages = dict[str, bytes]  # by notebook


def to_exchange(course: Course, exchange: Path, hand_in: HandIn, pages: Pages) -> None:
    """As `nbgrader release_feedback` does, but also for a file that the student has renamed."""
    folder = exchange / "feedback"
    with suppress(FileExistsError):
        folder.mkdir()
        folder.chmod(0o2771 if course.directory.groupshared else 0o711)  # none may list it
    for name in {*pages, *(path.stem for path in hand_in.folder.glob("*.ipynb"))}:
        page = pages.get(name) or next((p for n, p in pages.items() if n in name), None)
        page = page or next(iter(pages.values()))
        path = folder / f"{notebook_hash(secret=hand_in.secret, notebook_id=name)}.html"
        if not _would_take_back(page, path):
            write_atomically(path, page)
            with suppress(PermissionError):  # another instructor's, with the same content
                path.chmod(0o644)


def to_folder(course: Course, assignment: str, hand_in: HandIn, pages: Pages) -> None:
    folder = course.feedback_dir(hand_in.student, assignment)
    arrived = max(path.lstat().st_ctime for path in [hand_in.folder, *hand_in.folder.iterdir()])
    paths = {folder / f"{name}.html": page for name, page in pages.items()}
    if any(_would_take_back(page, p) and p.stat().st_mtime > arrived for p, page in paths.items()):
        return
    # `nbgrader release_feedback` fails on a folder without these two.
    stamp, secret = RECEIPTS
    write_atomically(folder / stamp, short_text(hand_in.folder / stamp) or "")
    write_atomically(folder / secret, hand_in.secret or secrets.token_hex(64))
    for path, page in paths.items():
        write_atomically(path, page)
    if course.directory.groupshared:
        share_tree(folder.parent)


def _would_take_back(page: bytes, path: Path) -> bool:
    """Whether the instructor has already given the full feedback there."""
    return is_receipt(page) and path.is_file() and not is_receipt(path.read_bytes())
