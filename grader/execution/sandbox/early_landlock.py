"""Stand-ins for what early Landlock refuses even in the scratch folder.

They guard nothing: they do the same work with calls that Landlock can judge.
"""

import errno
import functools
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from grader.execution.sandbox import landlock


def install(abi: int) -> None:
    if abi < landlock.TRUNCATE_SINCE:
        os.truncate = _truncate
    if abi < landlock.MOVES_SINCE:
        os.rename, os.replace = _across_folders(os.rename), _across_folders(os.replace)


def _truncate(path: Any, length: int) -> None:
    descriptor = os.dup(path) if isinstance(path, int) else os.open(path, os.O_WRONLY)
    try:
        os.ftruncate(descriptor, length)
    finally:
        os.close(descriptor)


def _across_folders(rename: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(rename)
    def by_copying(src: Any, dst: Any, **folders: int | None) -> None:
        try:
            return rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(fd is not None for fd in folders.values()):
                raise
        source, target = (os.path.abspath(os.fsdecode(path)) for path in (src, dst))
        # Copied beside the target first, so that a rename's own rules decide what it may replace.
        beside = tempfile.mktemp(dir=os.path.dirname(target))
        try:
            _copy(source, beside)
            rename(beside, target)
        finally:
            _remove(beside)
        _remove(source)

    return by_copying


def _copy(source: str, target: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
    elif os.path.isdir(source):
        shutil.copytree(source, target, symlinks=True, copy_function=_copy)
    else:  # the mode is given at once, because chmod does nothing here
        os.close(os.open(target, os.O_CREAT | os.O_WRONLY, os.stat(source).st_mode | 0o200))
        shutil.copyfile(source, target)


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
