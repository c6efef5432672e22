"""The last step of an assignment, from its notebook or from the shell."""

import argparse
import json
import os
import re
import sys
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.kit.checking import tracebacks

if TYPE_CHECKING:
    from grader.kit.hand_in.review import Review

_SECONDS = 30
_SIGNS = {"done": ("✓", "32"), "failed": ("✗", "31"), "unanswered": ("○", "1")}


class _Unusable(Exception):
    """There is nothing to check. The message gives the cause and the remedy."""


def before_you_hand_in(assignment: str, seconds: float = _SECONDS) -> None:
    """Run the saved notebook in a fresh kernel, and list each question's visible result.

    A cell is stopped after `seconds`. While a notebook is graded or validated this does nothing,
    and that includes the run that it starts itself.
    """
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    try:
        _check(assignment, seconds)
    except _Unusable as error:
        print(error)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="before-you-hand-in",
        description="Run a saved assignment in a fresh kernel, and list each question's result.",
        epilog="The exit status is 0 only if nothing is left to do.",
    )
    parser.add_argument("assignment", help="its name, such as 04-clipping, or its notebook's path")
    parser.add_argument("--seconds", type=float, default=_SECONDS, help="time for one cell")
    arguments = parser.parse_args()
    try:
        sys.exit(0 if _check(arguments.assignment, arguments.seconds) else 1)
    except _Unusable as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _check(assignment: str, seconds: float) -> bool:
    from grader.kit.hand_in.rehearsal import KernelLost
    from grader.kit.hand_in.review import review

    path = _find(assignment)
    notebook = _read(path)
    print(f"Running {path.name}, saved {_age(path)}, in a fresh kernel...", flush=True)
    try:
        found = review(notebook, path.parent, seconds)
    except KernelLost as lost:
        raise _Unusable(str(lost)) from None
    if tracebacks.notebook_shell():
        found.warnings.extend(_unsaved(notebook, [result.question for result in found.results]))
        if path.name != (wanted := Path(assignment).name.removesuffix(".ipynb") + ".ipynb"):
            found.warnings.append(f"This file is {path.name}: hand it in as {wanted}.")
    print("\n".join(_report(found)))
    return found.ready


def _find(assignment: str) -> Path:
    given = Path(assignment)
    name = given.name.removesuffix(".ipynb")
    file = f"{name}.ipynb"
    places = [given.with_name(file), given / file, Path("release", name, file)] if name else []
    # Jupyter names the open notebook, which may be a copy, or may have changed its folder.
    if tracebacks.notebook_shell() and (session := os.environ.get("JPY_SESSION_NAME")):
        places.insert(0 if name in Path(session).name else len(places), Path(session))
    for place in places:
        if place.is_file():
            return place.resolve()
    raise _Unusable(f"There is no {file} in {Path.cwd()}: save it there, or give its path.")


def _read(path: Path) -> Any:
    import nbformat

    try:
        notebook = nbformat.from_dict(json.loads(path.read_bytes()))
        for cell in notebook.cells:
            cell.source, cell.cell_type = "".join(cell.source), str(cell.cell_type)
            cell.metadata = dict(cell.get("metadata") or {})
        notebook.metadata = dict(notebook.get("metadata") or {})
    except (OSError, ValueError, TypeError, AttributeError):
        raise _Unusable(
            f"{path} cannot be read as a notebook: save it again from JupyterLab, "
            "or go back with File > Revert Notebook to Checkpoint."
        ) from None
    return notebook


def _unsaved(notebook: Any, questions: list[str]) -> list[str]:
    """Answers whose latest run in the student's own kernel is not what the file holds."""
    history = tracebacks.notebook_shell().history_manager.input_hist_raw
    saved = {cell.source.strip() for cell in notebook.cells}
    warnings = []
    for name in questions:
        definition = re.compile(rf"^(def|class) {re.escape(name)}\b", re.M)
        runs = [source.strip() for source in history if definition.search(source)]
        if runs and runs[-1] not in saved:
            warnings.append(
                f"The saved {name} is not the one that you ran last: "
                "run its cell, save the notebook, and check again."
            )
    return warnings


def _report(found: "Review") -> list[str]:
    width = max((len(result.question) for result in found.results), default=0)
    lines = [""]
    for result in found.results:
        sign, style = _SIGNS[result.state]
        lines.append(f"{_paint(f'{sign} {result.question:<{width}}', style)}  {result.summary}")
        lines += [_wrap(detail, "    - ") for detail in result.details]
    if found.damage or found.warnings:
        lines += ["", _paint("Warnings", "1")]
        lines += [_wrap(warning, "  ! ") for warning in found.damage + found.warnings]
    if found.damage:
        remedy = (
            "To mend damaged cells, rename this file, get a new copy and paste your answers in."
        )
        lines.append(_wrap(remedy, "  "))
    if found.ready:
        verdict = _paint("Ready to hand in.", "32") + " Marking adds hidden checks."
    else:
        verdict = _paint("Not ready yet.", "1") + " Mend the above, save, and check again."
    return [*lines, "", verdict]


def _wrap(text: str, bullet: str) -> str:
    text = textwrap.shorten(text, 400, placeholder=" ...")
    return textwrap.fill(text, 88, initial_indent=bullet, subsequent_indent=" " * len(bullet))


def _paint(text: str, style: str) -> str:
    coloured = tracebacks.notebook_shell() or sys.stdout.isatty()
    return f"\x1b[{style}m{text}\x1b[0m" if coloured and "NO_COLOR" not in os.environ else text


def _age(path: Path) -> str:
    minutes = int(time.time() - path.stat().st_mtime) // 60
    if minutes < 2:
        return "just now" if minutes < 1 else "a minute ago"
    return f"{minutes} minutes ago" if minutes < 120 else f"{minutes // 60} hours ago"
