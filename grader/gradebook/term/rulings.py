"""What was decided about an assignment. It is laid over the gradebook's marks, and alters none."""

from dataclasses import dataclass, field

from grader.course import Course
from grader.gradebook.store.decisions import InForce, add_decisions, differences
from grader.gradebook.store.documents import Documents, transaction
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
    lms_timezone: str = ""  # in which those were read

    def waiver(self, notebook: str, question: str) -> Waiver | None:
        return self.waivers.get(f"{notebook}/{question}")


RULINGS = Documents("rulings", Rulings)


def load_rulings(course: Course, assignment: str) -> Rulings:
    return RULINGS.read(course, assignment) or Rulings()


def save_rulings(course: Course, assignment: str, rulings: Rulings) -> None:
    """What differs from before is entered among the decisions."""
    with transaction(course) as db:
        before = RULINGS.read(course, assignment, db=db) or Rulings()
        if rulings != before:
            RULINGS.write(course, assignment, rulings, db=db)
            add_decisions(db, assignment, differences(_decided(before), _decided(rulings)))


def group_folders(course: Course) -> set[str]:
    """The ids, of any assignment, that stand for a group and not for a person."""
    names = RULINGS.assignments(course)
    return {group.folder for name in names for group in load_rulings(course, name).groups} - {""}


def _decided(rulings: Rulings) -> InForce:
    waivers = {
        key: f"{w.kind}: {w.reason}".removesuffix(": ") for key, w in rulings.waivers.items()
    }
    return {
        **{("waiver", "", key): text for key, text in waivers.items()},
        **{("group", member, ""): g.name for g in rulings.groups for member in g.members},
        **{("excusal", student, ""): "in the LMS" for student in rulings.excused_in_lms},
        **{("excusal", student, ""): "excused" for student in rulings.excused},
        **{("extension in the LMS", s, ""): f"{due} UTC" for s, due in rulings.due_in_lms.items()},
    }
