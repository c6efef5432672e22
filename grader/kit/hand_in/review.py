"""Reviewing a saved assignment: each question's visible result, and what is wrong with the file."""

import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from grader.kit.checking import libraries
from grader.kit.hand_in import names, outline
from grader.kit.hand_in.rehearsal import CellError, Rehearsal


@dataclass(frozen=True)
class Result:
    question: str
    state: Literal["done", "failed", "unanswered"]
    summary: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Review:
    results: list[Result]
    damage: list[str]
    warnings: list[str]

    @property
    def ready(self) -> bool:
        done = all(result.state == "done" for result in self.results)
        return done and not self.damage and not self.warnings


def review(notebook: Any, folder: Path, seconds: float) -> Review:
    """Run the notebook from top to bottom, without its demonstrations, for `seconds` a cell."""
    questions = outline.questions(notebook)
    first_checks = {checks[0]: name for name, checks in questions.items() if checks}
    failures: dict[int, CellError] = {}
    warnings: list[str] = []
    code = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    preload = [name for name in libraries.NAMES if re.search(rf"(import|from) {name}\b", code)]
    with closing(Rehearsal(folder, seconds, preload=preload)) as kernel:
        for index, cell in enumerate(notebook.cells):
            if index in first_checks and (known := kernel.names()):
                warnings += _undefined_names(notebook, first_checks[index], index, known)
            if not _has_code(cell) or outline.is_demo(cell):
                continue
            role = outline.role(cell)
            if failure := kernel.run(cell.source, replay=role != "check"):
                failures[index] = failure
                if role in ("own", "given"):
                    warnings.append(f"The cell that begins `{_opening(cell)}` failed: {failure}")
    results = [_result(notebook, name, checks, failures) for name, checks in questions.items()]
    return Review(results, outline.damage(notebook), warnings)


def _result(notebook: Any, name: str, checks: list[int], failures: dict[int, CellError]) -> Result:
    answers = _answer_cells(notebook, name)
    visible = [index for index in checks if _has_code(notebook.cells[index])]
    failed = [failures[index] for index in visible if index in failures]
    crashes = [f"its cell failed: {failures[index]}" for index in answers if index in failures]
    cells = [notebook.cells[index] for index in answers]
    blank = all(outline.is_untouched(cell) or not cell.source.strip() for cell in cells)
    if visible:
        # A "find the bug" cell is untouched but defined; an answer may stand in another cell.
        no_answer = sum(error.is_unanswered for error in failed) == len(visible)
        blank = bool(failed) and (blank or (no_answer and not crashes))
    if blank:
        return Result(name, "unanswered", "not answered yet")
    if crashes:
        failed = [error for error in failed if not error.is_unanswered]
    if not visible:
        summary = "answered; only hidden checks" if checks else "answered; marked by hand"
    else:
        passed = sum(index not in failures for index in visible)
        summary = f"{passed} of {len(visible)} check cells passed"
    details = tuple(dict.fromkeys([*crashes, *map(str, failed)]))
    return Result(name, "failed" if details else "done", summary, details)


def _undefined_names(notebook: Any, question: str, check: int, known: set[str]) -> list[str]:
    """Names that the answer needs and a fresh kernel lacks, even where no check runs into them."""
    code = [(i, cell) for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    helpers = [cell.source for i, cell in code if i < check and outline.role(cell) == "own"]
    answers = [cell.source for i, cell in code if i in _answer_cells(notebook, question)]
    warnings = []
    for name in sorted(names.needed(answers[-1], helpers) - known if answers else []):
        homes = [(i, cell) for i, cell in code if name in names.defined(cell.source)]
        if not homes:
            reason = "no cell defines: was its cell deleted? Define it in the answer"
        elif all(outline.is_demo(cell) for _, cell in homes):
            reason = "only a demonstration defines, and marking skips those"
        elif all(i > check or outline.is_demo(cell) for i, cell in homes):
            reason = "is defined only further down: move that cell above the answer"
        else:
            reason = "is not defined when its checks run: does the cell that defines it fail?"
        warnings.append(f"{question} uses `{name}`, which {reason}{'.' * (reason[-1] != '?')}")
    return warnings


def _answer_cells(notebook: Any, question: str) -> list[int]:
    return [i for i, cell in enumerate(notebook.cells) if outline.grade_id(cell) == question]


def _has_code(cell: Any) -> bool:
    lines = (line.strip() for line in cell.source.splitlines())
    return cell.cell_type == "code" and any(line and line[0] != "#" for line in lines)


def _opening(cell: Any) -> str:
    return str(cell.source.strip().splitlines()[0][:40])
