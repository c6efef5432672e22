"""Where in an LMS's sheet an assignment's marks go."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.gradebook.names import squash
from grader.intake.sheets import Person, Sheet


@dataclass
class GradeColumn:
    index: int
    maximum: float | None = None
    warnings: list[str] = field(default_factory=list)
    locked: set[int] = field(default_factory=set)  # numbers of rows
    rows: dict[str, Person] | None = None  # by student, in a sheet that was made for them
    free_text: list[int] = field(default_factory=list)  # columns that go back letter for letter


def restore(sheet: Sheet, titles: Iterable[str], numeric: Iterable[int]) -> None:
    """Undo what a spreadsheet did to the sheet: the LMS wants its exact titles, and points."""
    exact = {squash(title): title for title in titles}
    sheet.header.cells = [exact.get(squash(cell), cell) for cell in sheet.header.cells]
    for column in numeric:
        for row in sheet.rows:
            row.cells[column] = re.sub(r"^(-?\d+),(\d\d?)$", r"\1.\2", row.cells[column])
