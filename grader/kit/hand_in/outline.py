"""An assignment's nbgrader cells: which it was released with, and what has become of them."""

import copy
import hashlib
import re
from collections import Counter
from typing import Any

from grader.kit.cells import Cell as View
from grader.kit.cells import grade_id, owners

KEY = "gluon_course"
_FORMAT = 1
_CHECK = re.compile(r'\.check\("(\w+)"')
_CALL = "kit.before_you_hand_in("
_ROLES = {"answer": "answer", "test": "check"}  # as stored, and as students know them

Cell = Any  # as nbformat holds it


def stamp(notebook: Any) -> None:
    """List a release's cells in its metadata, so that a deleted one can be missed later."""
    if any(_CALL in cell["source"] for cell in notebook["cells"]):
        notebook["metadata"][KEY] = _listing(notebook)


def assignment_of(notebook: Any) -> str:
    """The name that the notebook's last cell gives, or ""."""
    calls = (
        re.search(re.escape(_CALL) + r'"([^"]+)"', cell["source"]) for cell in notebook["cells"]
    )
    return next((call[1] for call in calls if call), "")


def is_lesson(notebook: Any) -> bool:
    """A lesson has its assignment's file name, but its own heading and none of nbgrader's cells."""
    is_marked = any(map(grade_id, notebook["cells"])) or assignment_of(notebook)
    return is_headed_as_lesson(notebook) and not is_marked


def is_headed_as_lesson(notebook: Any) -> bool:
    prose = (cell.source for cell in map(View, notebook["cells"]) if cell.type == "markdown")
    return bool(re.match(r"\s*#+ +Lesson\b", next(prose, "")))


def role(cell: Cell) -> str:
    """'answer', 'check', 'given', or 'own' for a cell that nbgrader does not know."""
    return _ROLES.get(View(cell).kind, "given") if grade_id(cell) else "own"


def is_demo(cell: Cell) -> bool:
    return View(cell).is_demo


def is_untouched(cell: Cell) -> bool:
    """By nbgrader's checksum, made here: the kernel of another course need not have nbgrader."""
    view = View(cell)
    grade, solution = view.is_("grade"), view.is_("solution")
    locked = not solution and (grade or view.is_("locked"))
    try:
        points = float(view.nbgrader["points"]) if grade else ""
        text = f"{view.source}{view.type}{grade}{solution}{locked}{view.name}{points}"
        checksum = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
        return bool(view.nbgrader.get("checksum") == checksum)
    except (KeyError, TypeError, ValueError):
        return False


def questions(notebook: Any) -> dict[str, list[int]]:
    """Each question's name, in order, with the positions of its check cells."""
    listed = released(notebook) + [(role(cell), grade_id(cell)) for cell in notebook.cells]
    found: dict[str, list[int]] = {name: [] for kind, name in listed if kind == "answer"}
    cells = list(map(View, notebook.cells))
    called = [name for cell in cells for name in _CHECK.findall(cell.source) if cell.kind == "test"]
    for index, owner in enumerate(owners(cells, [*found, *called])):
        if role(notebook.cells[index]) == "check":
            found.setdefault(owner, []).append(index)
    return found


def damage(notebook: Any, original: Any = None) -> list[str]:
    """One sentence for each cell that is missing, repeated, changed or out of place."""
    originals = {grade_id(cell): cell for cell in original.cells} if original else {}
    if original:
        notebook = copy.copy(notebook)
        notebook.metadata = {KEY: _listing(original)}
    cells = [cell for cell in notebook.cells if grade_id(cell)]
    if not cells:
        return ["No cell is marked as an answer or a check any more."]
    present = Counter((role(cell), grade_id(cell)) for cell in cells)
    asked = questions(notebook)
    tests = {name for kind, name in present if kind == "check"}  # may be questions by themselves
    expected = dict.fromkeys(
        released(notebook) + [("answer", name) for name in asked if name not in tests]
    )
    missing = (entry for entry in expected if entry not in present)
    problems = [f"The {kind} cell {name} is missing." for kind, name in missing]
    for (kind, name), count in present.items():
        if count > 1:
            winner = ", and the last one counts" if kind == "answer" else ""
            problems.append(f"The {kind} cell {name} is there {count} times{winner}.")
    for cell in cells:
        marks, label = View(cell).nbgrader, f"The {role(cell)} cell {grade_id(cell)}"
        if marks.get("cell_type", cell.cell_type) != cell.cell_type:
            problems.append(f"{label} is now a {cell.cell_type} cell, not {marks['cell_type']}.")
        elif role(cell) != "answer" and "checksum" in marks and not is_untouched(cell):
            problems.append(f"{label} has been edited; marking uses the original.")
        elif role(cell) != "answer" and _differs(cell, originals.get(grade_id(cell), cell)):
            problems.append(f"{label} is not the latest; marking uses that.")
    ids = [grade_id(cell) for cell in notebook.cells]
    for name, checks in asked.items():
        if name in ids and checks and checks[0] < ids.index(name):
            problems.append(f"The check cell {ids[checks[0]]} stands above its answer.")
        elif not checks and not released(notebook) and _needs_checks(notebook, name):
            problems.append(f"The check cells of {name} are missing.")
    return list(dict.fromkeys(problems))


def _differs(cell: Cell, other: Cell) -> bool:
    return bool(cell.source.split() != other.source.split())


def _listing(notebook: Any) -> dict[str, Any]:
    cells = [f"{role(cell)} {grade_id(cell)}" for cell in notebook["cells"] if grade_id(cell)]
    return {"format": _FORMAT, "cells": cells}


def _needs_checks(notebook: Any, name: str) -> bool:
    return any(
        grade_id(cell) == name and not View(cell).nbgrader.get("grade") for cell in notebook.cells
    )


def released(notebook: Any) -> list[tuple[str, str]]:
    """The role and the id of each cell that it came with, if it says."""
    record = notebook.metadata.get(KEY)
    if not isinstance(record, dict) or record.get("format") != _FORMAT:
        return []
    cells = record.get("cells")
    return [str(entry).partition(" ")[::2] for entry in cells] if isinstance(cells, list) else []
