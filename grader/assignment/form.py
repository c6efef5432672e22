"""One notebook of an assignment, as the frame that every submission is fitted into."""

import builtins
import copy
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from nbformat import NotebookNode
from nbgrader import utils

from grader.assignment import code

# "plain" cells have no nbgrader id and the student may edit them; "given" ones are locked.
SlotKind = Literal["answer", "test", "task", "given", "plain"]


@dataclass
class Question:
    name: str
    key: str
    by_hand: bool
    cells: list[str] = field(default_factory=list)
    points: float = 0.0


@dataclass
class Slot:
    kind: SlotKind
    name: str  # the grade_id
    cell: NotebookNode  # with its hidden tests
    released: str  # the source that students were given
    solution: str = ""
    question: str = ""

    @property
    def is_code(self) -> bool:
        return self.cell.cell_type == "code"

    @property
    def is_demo(self) -> bool:
        return self.kind in ("given", "plain") and "demo" in self.cell.metadata.get("tags", [])

    @property
    def points(self) -> float | None:
        graded = utils.is_grade(self.cell) or self.kind == "task"
        return float(self.cell.metadata.nbgrader.get("points", 0)) if graded else None

    @cached_property
    def asks_for(self) -> set[str]:
        """The names by which an answer to this cell is known, wherever it was typed."""
        if self.kind != "answer" or not self.is_code:
            return set()
        names = code.bound_names(self.solution) - code.bound_names(self.solution, "import")
        if self.name in names:
            return {self.name}
        return code.bound_names(self.released, "definition") or names

    def is_untouched(self, source: str) -> bool:
        same = code.same_code if self.is_code else code.same_text
        return not source.strip() or same(source, self.released)


class Form:
    def __init__(
        self, name: str, master: NotebookNode, graded: NotebookNode, release: NotebookNode
    ) -> None:
        self.name, self.master, self.graded, self.release = name, master, graded, release
        solutions = self.solutions()
        self.slots = [
            Slot(_kind(cell), grade_id(cell), cell, given.source, solutions.get(grade_id(cell), ""))
            for cell, given in zip(graded.cells, release.cells, strict=True)
        ]
        self.questions = self._group_into_questions()

    def solutions(self) -> dict[str, str]:
        return {
            grade_id(cell): cell.source for cell in self.master.cells if utils.is_solution(cell)
        }

    def answered(self, answers: dict[str, str]) -> NotebookNode:
        """The release as a student would hand it in with these answers."""
        notebook = copy.deepcopy(self.release)
        for cell in notebook.cells:
            if utils.is_solution(cell):
                cell.source = answers.get(grade_id(cell), cell.source)
        return notebook

    @cached_property
    def provided(self) -> tuple[str, ...]:
        """The names whose meaning in the instructor's cells a student cannot change."""
        given = [s.cell.source for s in self.slots if s.is_code and s.kind in ("given", "test")]
        editable = [s.solution or s.released for s in self.slots if s.kind in ("answer", "plain")]

        def bound(sources: list[str], *kinds: str) -> set[str]:
            return {name for source in sources for name in code.bound_names(source, *kinds)}

        defined = (bound(given, "definition") | set(vars(builtins))) - bound(editable)
        asked = {name for slot in self.slots for name in slot.asks_for}
        plain = [slot.released for slot in self.slots if slot.is_code and slot.kind == "plain"]
        imported = bound(given + plain, "import")
        names = (imported | defined) - bound(given, "constant", "other") - asked
        return tuple(sorted(name for name in names if re.fullmatch(r"(?!__)\w\w+|[a-zA-Z]", name)))

    @cached_property
    def hidden_lines(self) -> set[str]:
        """The lines of the hidden tests that stand nowhere in the release."""
        released = {line.strip() for slot in self.slots for line in slot.released.splitlines()}
        tests = (slot.cell.source for slot in self.slots if slot.kind == "test")
        return {line.strip() for source in tests for line in source.splitlines()} - released

    def _group_into_questions(self) -> list[Question]:
        answers = [slot.name for slot in self.slots if slot.kind == "answer"]
        questions: dict[str, Question] = {}
        above = ""
        for slot in self.slots:
            if slot.kind == "test":
                owners = [name for name in answers if slot.name.startswith(f"{name}-")]
                slot.question = max(owners, key=len, default=above or slot.name)
            elif slot.kind in ("answer", "task"):
                slot.question = slot.name
                above = slot.name if slot.is_code else above
            else:
                continue
            name = slot.question
            question = questions.setdefault(name, Question(name, name, by_hand=False))
            if slot.points is not None:
                question.cells.append(slot.name)
                question.points += slot.points
                question.by_hand |= slot.kind != "test"
        return list(questions.values())


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _kind(cell: NotebookNode) -> SlotKind:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_task(cell):
        return "task"
    if utils.is_grade(cell):
        return "test"
    return "given" if utils.is_locked(cell) else "plain"
