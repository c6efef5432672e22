"""The files that probes name and students never get: keys, held-out inputs, drawing files."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grader.assignment.form import Form
from grader.errors import GraderError
from grader.text import to_text

KEYS = "keys"


def keys_dir(root: Path, assignment: str) -> Path:
    """Not under source/, all of which nbgrader hands out."""
    return root / "answers" / assignment / KEYS


def named_files(form: Form) -> set[str]:
    probes = (probe for slot in form.slots for probe in slot.probes)
    return {name for p in probes for name in (p.key, p.inputs, p.draw) if name}


def load_keys(forms: Iterable[Form], folder: Path) -> None:
    """Only grading needs the files, so it is left to `require_keys` to miss one."""
    for form in forms:
        paths = (folder / name for name in sorted(named_files(form)))
        form.keys = {path.name: path.read_bytes() for path in paths if path.is_file()}


def require_keys(forms: Iterable[Form], assignment: str) -> None:
    folder = keys_dir(Path(), assignment).as_posix()
    for form in forms:
        for name in sorted(named_files(form) - form.keys.keys()):
            raise GraderError(f"A probe of {form.name}.ipynb needs {folder}/{name}: put it there.")
        probes = [probe for slot in form.slots for probe in slot.probes]
        keys = {probe.key for probe in probes if probe.key}
        for name in sorted(keys & {probe.inputs for probe in probes}):
            raise GraderError(f"{folder}/{name} is a key, so no probe may take it as its inputs.")
        pools = {probe.inputs for probe in probes if probe.draw}
        for name in sorted(pools & {probe.inputs for probe in probes if not probe.draw}):
            raise GraderError(
                f"{folder}/{name} is drawn from, so no probe may take it whole: give each `draw`."
            )
        for name in sorted(keys):
            try:
                read_key(name, form.keys[name])
            except ValueError as error:
                raise GraderError(f"The key {folder}/{name} cannot be used: {error}.") from None


def read_key(name: str, content: bytes) -> list[Any]:
    """A JSON list, or else one value to a line. Raises ValueError."""
    text, suffix = to_text(content)[0], Path(name).suffix.lower()
    if suffix == ".json":
        values = json.loads(text)
        if not isinstance(values, list):
            raise ValueError("it is not a list")
    elif "\0" in text:
        raise ValueError("it is not text: write one value to a line, or a list in a .json file")
    else:
        lines = text.rstrip().splitlines()
        values = [each.strip() for each in (_column(lines) if suffix == ".csv" else lines)]
        if "" in values:
            raise ValueError(f"line {values.index('') + 1} is empty")
    if not values:
        raise ValueError("it is empty")
    return values


def _column(lines: list[str]) -> list[str]:
    try:
        rows = [row or [""] for row in csv.reader(lines)]
    except csv.Error as error:
        raise ValueError(str(error)) from None
    for number, row in enumerate(rows, 1):
        if any(row[1:]):
            raise ValueError(f"line {number} has several columns: keep only the right results")
    return [row[0] for row in rows]
