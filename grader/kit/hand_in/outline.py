"""An assignment's nbgrader cells: which it was released with, and what has become of them."""

from collections import Counter
from typing import Any

_KEY = "gluon_course"
_FORMAT = 1
_CALL = "kit.before_you_hand_in("

Cell = Any


def stamp(notebook: Any) -> None:
    """List a release's cells in its metadata, so that a deleted one can be missed later."""
    if any(_CALL in cell["source"] for cell in notebook["cells"]):
        cells = [f"{role(cell)} {grade_id(cell)}" for cell in notebook["cells"] if grade_id(cell)]
        notebook["metadata"][_KEY] = {"format": _FORMAT, "cells": cells}


def grade_id(cell: Cell) -> str:
    return str(_marks(cell).get("grade_id", ""))


def role(cell: Cell) -> str:
    """'answer', 'check', 'given', or 'own' for a cell that nbgrader does not know."""
    marks = _marks(cell)
    if not grade_id(cell):
        return "own"
    return "answer" if marks.get("solution") else "check" if marks.get("grade") else "given"


def is_demo(cell: Cell) -> bool:
    return role(cell) in ("given", "own") and "demo" in (cell["metadata"].get("tags") or [])


def is_untouched(cell: Cell) -> bool:
    from nbgrader.utils import compute_checksum

    try:
        return bool(_marks(cell).get("checksum") == compute_checksum(cell))
    except (KeyError, TypeError, ValueError):
        return False


def questions(notebook: Any) -> dict[str, list[int]]:
    """Each question's name, in order, with the positions of its check cells."""
    listed = _released(notebook) + [(role(cell), grade_id(cell)) for cell in notebook.cells]
    found: dict[str, list[int]] = {name: [] for kind, name in listed if kind == "answer"}
    above = ""
    for index, cell in enumerate(notebook.cells):
        if role(cell) == "answer":
            above = grade_id(cell)
        elif role(cell) == "check":
            named = grade_id(cell).partition("-")[0]
            by_name = named in found or f'kit.check("{named}"' in cell.source
            found.setdefault(named if by_name or not above else above, []).append(index)
    return found


def damage(notebook: Any) -> list[str]:
    """One sentence for each cell that is missing, repeated, changed or out of place."""
    cells = [cell for cell in notebook.cells if grade_id(cell)]
    if not cells:
        return ["No cell is marked as an answer or a check any more."]
    present = Counter((role(cell), grade_id(cell)) for cell in cells)
    asked = questions(notebook)
    expected = dict.fromkeys(_released(notebook) + [("answer", name) for name in asked])
    problems = [
        f"The {kind} cell {name} is missing."
        for kind, name in expected
        if (kind, name) not in present
    ]
    for (kind, name), count in present.items():
        if count > 1:
            winner = ", and the last one counts" if kind == "answer" else ""
            problems.append(f"The {kind} cell {name} is there {count} times{winner}.")
    for cell in cells:
        marks, label = _marks(cell), f"The {role(cell)} cell {grade_id(cell)}"
        if marks.get("cell_type", cell.cell_type) != cell.cell_type:
            problems.append(f"{label} is now a {cell.cell_type} cell, not {marks['cell_type']}.")
        elif role(cell) != "answer" and "checksum" in marks and not is_untouched(cell):
            problems.append(f"{label} has been edited; marking uses the original.")
    ids = [grade_id(cell) for cell in notebook.cells]
    for name, checks in asked.items():
        if name in ids and checks and checks[0] < ids.index(name):
            problems.append(f"The check cell {ids[checks[0]]} stands above its answer.")
        elif not checks and not _released(notebook) and _needs_checks(notebook, name):
            problems.append(f"The check cells of {name} are missing.")
    return list(dict.fromkeys(problems))


def _needs_checks(notebook: Any, name: str) -> bool:
    return any(grade_id(cell) == name and not _marks(cell).get("grade") for cell in notebook.cells)


def _released(notebook: Any) -> list[tuple[str, str]]:
    record = notebook.metadata.get(_KEY)
    if not isinstance(record, dict) or record.get("format") != _FORMAT:
        return []
    return [str(entry).partition(" ")[::2] for entry in record.get("cells", [])]


def _marks(cell: Cell) -> dict[str, Any]:
    marks = cell["metadata"].get("nbgrader")
    return marks if isinstance(marks, dict) else {}
