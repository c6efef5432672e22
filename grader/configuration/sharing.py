"""`c.CourseDirectory.groupshared`: several instructors work in one course folder."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

_SHARED_FOLDER = stat.S_ISGID | stat.S_IRWXG


@contextlib.contextmanager
def group_may_write(shared: bool) -> Iterator[None]:
    """New files are the group's from the start, so also if this run is killed."""
    if not shared:
        yield
        return
    before = os.umask(0o007)
    os.umask(before & ~stat.S_IRWXG)
    try:
        yield
    finally:
        os.umask(before)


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
