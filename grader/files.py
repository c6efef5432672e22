"""Writing files so that a crash or a full disk leaves the old content or the new, never half."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder` if the block succeeds."""
    draft = folder.with_name(f".{folder.name}.new")
    retired = folder.with_name(f".{folder.name}.old")
    recover_folder(folder)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        if folder.exists():
            folder.rename(retired)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        recover_folder(folder)


def recover_folder(folder: Path) -> None:
    """Finish or undo a `replacing_folder` that was killed between its two renames."""
    retired = folder.with_name(f".{folder.name}.old")
    if retired.exists():
        if folder.exists():
            shutil.rmtree(retired)
        else:
            retired.rename(folder)
