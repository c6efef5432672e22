"""What can be marked: each graded cell, with its question and its scheme from the master."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from grader.assignment.blueprint import Blueprint
from grader.assignment.form import Form, Question, Slot
from grader.assignment.regions import CourseMarkers
from grader.assignment.rubric import Scheme, read_scheme
from grader.kit.cells import Cell


@dataclass
class Topic:
    form: Form
    question: Question
    slot: Slot
    markers: CourseMarkers

    @property
    def key(self) -> str:
        return f"{self.form.name}/{self.slot.name}"

    @property
    def points(self) -> float:
        return self.slot.points or 0.0

    @property
    def by_hand(self) -> bool:
        return self.slot.kind != "test"

    @property
    def scheme(self) -> Scheme:
        if not self.by_hand:
            return Scheme()
        scheme = read_scheme(Cell(self._original).source, self.markers, self.slot.is_code)
        if self.slot.kind == "task":
            scheme.model_answer = ""  # that is the question
        return scheme

    @property
    def model_cell(self) -> dict[str, Any]:
        return {**self._original, "source": self.scheme.model_answer}

    @property
    def prompt(self) -> list[dict[str, Any]]:
        """The cells that ask the question: those above it, back to a heading or a question."""
        slots = self.form.slots
        at = next(index for index, slot in enumerate(slots) if slot is self.slot)
        asked = [self.slot] if self.slot.kind == "task" else []
        for slot in takewhile(lambda slot: not slot.question, reversed(slots[:at])):
            if asked and not asked[0].is_code and asked[0].released.lstrip().startswith("#"):
                break
            asked.insert(0, slot)
        return [{**slot.cell, "source": slot.released} for slot in asked]

    @property
    def _original(self) -> Any:
        named = (cell for cell in self.form.master.cells if Cell(cell).name == self.slot.name)
        return next(named, self.slot.cell)


def topics_of(blueprint: Blueprint, markers: CourseMarkers) -> dict[str, Topic]:
    found = (
        Topic(form, question, slot, markers)
        for form in blueprint.notebooks.values()
        for question in form.questions
        for slot in form.slots
        if slot.question == question.name and slot.points is not None
    )
    return {topic.key: topic for topic in found}
