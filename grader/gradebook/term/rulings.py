"""What was decided about an assignment. It is laid over the gradebook's marks, and alters none."""

from dataclasses import dataclass, field
from pathlib import Path

from grader.course import Course
from grader.gradebook.stored import FileFormat
from grader.marks import WaiverKind


@dataclass
class Waiver:
    kind: WaiverKind
    reason: str = ""


@dataclass
class Group:
    name: str
    members: list[str] = field(default_factory=list)
    folder: str = ""  # the id in submitted/ of work that came under the group's own name

    @property
    def ids(self) -> list[str]:
        """All under which the group's work may lie."""
        return [self.folder, *self.members] if self.folder else self.members


@dataclass
class Rulings:
    # By NOTEBOOK/question, which stays when a second notebook changes the question's key.
    waivers: dict[str, Waiver] = field(default_factory=dict)
    groups: list[Group] = field(default_factory=list)
    excused: list[str] = field(default_factory=list)
    excused_in_lms: list[str] = field(default_factory=list)
    due_in_lms: dict[str, str] = field(default_factory=dict)  # by student; ISO 8601, UTC

    def waiver(self, notebook: str, question: str) -> Waiver | None:
        return self.waivers.get(f"{notebook}/{question}")


_FILE = FileFormat(Rulings, "run `grader restore`")


def load_rulings(course: Course, assignment: str) -> Rulings:
    return _FILE.read(_path(course, assignment)) or Rulings()


def save_rulings(course: Course, assignment: str, rulings: Rulings) -> None:
    if rulings != Rulings() or _path(course, assignment).exists():
        _FILE.write(_path(course, assignment), rulings)


def group_folders(course: Course) -> set[str]:
    """The ids, of any assignment, that stand for a group and not for a person."""
    names = (path.stem for path in (course.state_dir / "rulings").glob("[!.]*.json"))
    return {group.folder for name in names for group in load_rulings(course, name).groups} - {""}


def _path(course: Course, assignment: str) -> Path:
    return course.state_dir / "rulings" / f"{assignment}.json"
