"""The folder of backups. It lies beside .grader/ and the gradebook, so as to outlive either."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from grader.files import write_atomically
from grader.gradebook.backups.image import Age
from grader.gradebook.stored import DamagedFile, FileFormat
from grader.sharing import keep_out_of_git

FOLDER = ".grader-backups"
LATEST_KEPT, DAYS_KEPT = 5, 14

# The parts of .grader/ that are backed up.
COPIED = ("deadlines", "collected", "rosters", "rulings", "returns", "drawn")
# By grading and watching, so that their loss stops no command.
REMADE = ("records", "secret.json", "history", "watched")
LINKED = ("attempts", "marking", *REMADE)  # never changed in place


@dataclass
class Latest:
    name: str  # of the last backup of the gradebook
    age: Age


_LATEST = FileFormat(Latest, "delete it")


@dataclass
class Vault:
    root: Path
    state_dir: Path
    shared: bool

    @property
    def folder(self) -> Path:
        return self.root / FOLDER

    @property
    def mirror(self) -> Path:
        return self.folder / "state"

    def make(self) -> None:
        if not self.folder.is_dir():
            self.folder.mkdir(mode=0o700, exist_ok=True)  # it holds hidden tests and all marks
            if self.shared:
                self.folder.chmod(0o2770)
            keep_out_of_git(self.folder)

    def turn(self) -> contextlib.AbstractContextManager:
        """Not the course's lock, which a command that only reads must neither need nor take."""
        if not os.access(self.folder, os.W_OK):
            return contextlib.nullcontext()
        return FileLock(self.folder / "lock", mode=0o660 if self.shared else 0o600)

    def gradebooks(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.folder.glob("gradebook-*.db"))

    def latest(self) -> tuple[Path, Age] | None:
        with contextlib.suppress(DamagedFile):
            latest = _LATEST.read(self.folder / "latest.json")
            if latest and (path := self.folder / Path(latest.name).name).is_file():
                return path, latest.age
        return next(((path, Age("unknown")) for path in reversed(self.gradebooks())), None)

    def add_gradebook(self, image: bytes, age: Age) -> None:
        latest = self.latest()
        path = (
            latest[0] if latest and latest[0].read_bytes() == image else self.folder / dated_name()
        )
        write_atomically(path, image)
        _LATEST.write(self.folder / "latest.json", Latest(path.name, age))
        backups = self.gradebooks()
        last_of_day = {backup.name.split("-")[1]: backup for backup in backups}
        kept = {path, *backups[-LATEST_KEPT:], *list(last_of_day.values())[-DAYS_KEPT:]}
        for backup in set(backups) - kept:
            backup.unlink()

    def mirror_state(self) -> None:
        for name in state_files(self.state_dir):
            source, copy = self.state_dir / name, self.mirror / name
            self.make()
            if name.parts[0] in COPIED:
                write_atomically(copy, source.read_bytes())
            elif _signature(source) != _signature(copy):
                duplicate(source, copy)

    def lost_files(self, changed_too: bool = True) -> dict[Path, str]:
        """What became of each, by its path in .grader/."""
        lost = {}
        for name in state_files(self.mirror):
            compared = changed_too and name.parts[0] in COPIED
            if not os.path.lexists(path := self.state_dir / name):
                lost[name] = "missing"
            elif compared and path.read_bytes() != (self.mirror / name).read_bytes():
                lost[name] = "changed"
        return lost


def dated_name() -> str:
    return f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.db"


def state_files(folder: Path) -> Iterator[Path]:
    for part in (*COPIED, *LINKED):
        if (folder / part).is_file():
            yield Path(part)
        for parent, _, names in os.walk(folder / part):
            place = Path(parent).relative_to(folder)
            # Not a draft that was left behind, nor what a file manager drops.
            yield from (place / n for n in names if part == "attempts" or not n.startswith("."))


def duplicate(source: Path, target: Path) -> None:
    """As a hard link where possible, which takes no room."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def _signature(path: Path) -> tuple[int, int] | None:
    with contextlib.suppress(FileNotFoundError):
        status = path.lstat()
        return status.st_size, status.st_mtime_ns
    return None
