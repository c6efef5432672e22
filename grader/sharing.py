"""Who may read what we write: its owner, or with `c.CourseDirectory.groupshared` the staff."""

import contextlib
import os
import stat
import threading
from collections.abc import Iterator
from pathlib import Path

_SHARED_FOLDER = stat.S_ISGID | stat.S_IRWXG
# The umask is the whole process's, so the user's comes back only when the last thread is done.
_lock, _users_masks = threading.Lock(), list[int]()


@contextlib.contextmanager
def staff_only(shared: bool) -> Iterator[None]:
    """New files are private from the start, so also if this run is killed."""
    with _lock:
        before = os.umask(0o007 if shared else 0o077)
        _users_masks.append(_users_masks[0] if _users_masks else before)
    try:
        yield
    finally:
        with _lock:
            users = _users_masks.pop()
            if not _users_masks:
                os.umask(users)


@contextlib.contextmanager
def users_umask() -> Iterator[None]:
    """Within `staff_only`, for what is no secret, and for the course's own code."""
    ours = os.umask(_users_masks[0]) if _users_masks else None
    try:
        yield
    finally:
        if ours is not None:
            os.umask(ours)


def close(path: Path, shared: bool) -> None:
    """Take a file, or a folder with all that is in it, from everyone but the staff."""
    with contextlib.suppress(OSError):  # it is not there, or is a colleague's to close
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & (others := 0o007 if shared else 0o077):
            path.chmod(mode & ~others)


def keep_out_of_git(folder: Path) -> None:
    with contextlib.suppress(OSError), (folder / ".gitignore").open("x") as file:
        file.write("*\n")


def share(path: Path) -> None:
    """Let the group read and write it. What another instructor made is shared already."""
    with contextlib.suppress(PermissionError, FileNotFoundError):
        mode = path.lstat().st_mode
        more = _SHARED_FOLDER if stat.S_ISDIR(mode) else 0o060 | (mode & stat.S_IXUSR) >> 3
        if mode & more != more and not stat.S_ISLNK(mode):
            path.chmod(stat.S_IMODE(mode) | more)


def share_tree(folder: Path) -> None:
    for path in [folder, *folder.rglob("*")]:
        share(path)
