"""The grounds of one cell's marks: its rubric, and who ticked what for whom.

The gradebook has the last word. A ruling counts for as long as the gradebook holds its score, so
one that was overruled in Formgrader simply lapses.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from grader.course import Course
from grader.gradebook.stored import FileFormat


@dataclass(frozen=True)
class RubricItem:
    id: int
    points: float
    text: str
    removed: bool = False  # kept, so that removing it can be undone


@dataclass(frozen=True)
class Ruling:
    score: float
    by: str
    at: str  # ISO 8601, UTC
    answer: str  # the digest of the answer that was marked
    items: tuple[int, ...] = ()
    adjustment: float = 0.0
    reason: str = ""  # for overriding a test


@dataclass(frozen=True)
class HandEntry:
    """One student's mark by hand, from the desk or, with no ruling, from Formgrader."""

    score: float | None
    comment: str  # the free one
    pending: bool
    ruling: Ruling | None = None


@dataclass(frozen=True)
class UndoStep:
    seat: str  # the browser tab that may undo it
    before: dict[str, HandEntry] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)  # the versions that it left
    item: tuple[RubricItem, RubricItem] | None = None  # before and after


@dataclass
class MarkSheet:
    items: list[RubricItem] = field(default_factory=list)
    deducts: bool = False  # marking starts from full marks
    source: list[tuple[float, str]] = field(default_factory=list)  # the master's, at the start
    rulings: dict[str, Ruling] = field(default_factory=dict)  # by student
    steps: list[UndoStep] = field(default_factory=list)

    def ruling(self, student: str, manual_score: float | None) -> Ruling | None:
        ruling = self.rulings.get(student)
        return ruling if ruling and ruling.score == manual_score else None

    def ticked(self, ruling: Ruling | None) -> list[RubricItem]:
        return [i for i in self.items if i.id in ruling.items and not i.removed] if ruling else []

    def score(self, ruling: Ruling, points: float) -> float:
        total = points * self.deducts + sum(i.points for i in self.ticked(ruling))
        return round(min(max(total + ruling.adjustment, 0.0), points), 6)

    def whole_comment(self, ruling: Ruling | None, free: str) -> str:
        """As the gradebook has it, so that Formgrader and other templates give the grounds too."""
        return "\n".join(filter(None, [*self._grounds(ruling), free]))

    def free_comment(self, ruling: Ruling | None, whole: str | None) -> str:
        lines = (whole or "").split("\n")
        for line in self._grounds(ruling):
            if line in lines:
                lines.remove(line)
        return "\n".join(lines).strip()

    def _grounds(self, ruling: Ruling | None) -> list[str]:
        reasons = [f"Changed by hand: {ruling.reason}"] if ruling and ruling.reason else []
        return [f"• {text}" for text in [*(item.text for item in self.ticked(ruling)), *reasons]]


_FILE = FileFormat(MarkSheet, "restore it from a backup, or delete it and keep the bare scores")


class SheetFile:
    """A change is drafted, committed to the gradebook, and then put in place. After a crash in
    between, the gradebook's scores say whether the draft counts."""

    def __init__(self, course: Course, assignment: str, notebook: str, cell: str) -> None:
        self.path = marking_dir(course, assignment) / notebook / f"{cell}.json"
        self._draft = self.path.with_name(f".{cell}.draft")

    def read(self, scores: Mapping[str, float | None], tidy: bool = False) -> MarkSheet:
        """`scores` are the gradebook's manual ones. Only the holder of the lock may `tidy`."""
        draft = _FILE.read(self._draft)
        sheet = _FILE.read(self.path) or MarkSheet()
        if draft is None:
            return sheet
        counts = _was_committed(sheet, draft, scores)
        if tidy:
            self.keep_draft() if counts else self.drop_draft()
        return draft if counts else sheet

    @property
    def has_draft(self) -> bool:
        return self._draft.exists()

    def write_draft(self, sheet: MarkSheet) -> None:
        _FILE.write(self._draft, sheet)

    def keep_draft(self) -> None:
        self._draft.replace(self.path)

    def drop_draft(self) -> None:
        self._draft.unlink(missing_ok=True)


def marking_dir(course: Course, assignment: str) -> Path:
    return course.state_dir / "marking" / assignment


def answer_digest(answer: str) -> str:
    return hashlib.sha256(answer.strip().encode(errors="replace")).hexdigest()[:16]


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


def _was_committed(old: MarkSheet, new: MarkSheet, scores: Mapping[str, float | None]) -> bool:
    before, after = ({s: r.score for s, r in sheet.rulings.items()} for sheet in (old, new))
    signs = [
        scores.get(student) == after[student]
        if student in after
        else scores.get(student) != before[student]
        for student in before.keys() | after.keys()
        if before.get(student) != after.get(student)
    ]
    return any(signs) or not signs
