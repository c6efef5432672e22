"""Modules and data that the student wrote or handed in, and that the notebook does not find."""

import ast
import re
import sys
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath, PureWindowsPath

from grader.execution.job import StepResult
from grader.grading.habits.actions import guarded, rewrite
from grader.grading.habits.order import statements_for
from grader.grading.habits.reading import Reading
from grader.grading.habits.script import Place

ABSOLUTE = r"(?:/|~/|\.\./|[A-Za-z]:[\\/])"
_STANDARD = {*sys.stdlib_module_names, "test"}


def find_files(
    reading: Reading, question: str, files: Collection[str], results: Sequence[StepResult]
) -> None:
    script = reading.script
    writers = {
        place: action.written_files
        for index in range(len(script.pieces))
        for place, action in script.of(index)
        if action.written_files and script.is_students(index)
    }
    names = {*files, *(name for written in writers.values() for name in written)}
    for place in sorted(script.reliance(question).places if names else ()):
        action = script[place]
        if not script.is_students(place[0]):
            continue
        wanted = {f"{action.module}.py", *action.strings}
        later = [p for p, written in writers.items() if p[0] > place[0] and written & wanted]
        _write_first(reading, question, place, later)
        if action.module:
            _find_module(reading, question, place, names, results[place[0]])
        else:
            _find_data(reading, question, place, names)


def _write_first(reading: Reading, question: str, use: Place, writers: list[Place]) -> None:
    script = reading.script
    for writer in writers:
        places = statements_for(script, "", writer, afresh=False)
        texts = (guarded(script[place].text) for place in places)
        reading.copied[use[0]] += [text for text in texts if text not in reading.copied[use[0]]]
        name = min(script[writer].written_files)[:60]
        reading.tell([question], f"wrote {name} before {script.title(use[0])}, which needs it")


def _find_module(
    reading: Reading, question: str, place: Place, files: set[str], result: StepResult
) -> None:
    action = reading.script[place]
    module, failure = action.module, result.failure
    if f"{module}.py" in files:
        is_another = failure and "cannot import name" in failure.text
        if not (is_another or module in _STANDARD):
            return
        # Under another name it hides nothing from the tests or the libraries.
        alias = f"own_{module}"
        reading.rewritten[place] = (
            f"__import__('shutil').copy('{module}.py', '{alias}.py')\n"
            f"__import__('importlib').invalidate_caches()\n{rewrite(action, _Renamed(alias))}"
        )
        reading.tell([question], f"imported your {module}.py, not Python's module of that name")
    elif failure and (path := _only_file_named(f"{module}.py", files)):
        folder = str(PurePosixPath(path).parent)
        reading.rewritten[place] = f"__import__('sys').path.append({folder!r})\n{action.text}"
        reading.tell([question], f"imported {module} from the folder that was handed in")


def _find_data(reading: Reading, question: str, place: Place, files: set[str]) -> None:
    script = reading.script
    found = {
        text: path
        for text in script[place].strings
        if re.match(ABSOLUTE, text)
        and (path := _only_file_named(PureWindowsPath(text).name, files))
        and not any(text in cell.source for cell in script.form.master.cells)
    }
    if found:
        reading.rewritten[place] = rewrite(script[place], _Relocated(found))
    for text in found:
        reading.tell([question], f"read `{text[:80]}` from beside the notebook")


def _only_file_named(name: str, files: set[str]) -> str | None:
    paths = [path for path in files if path.rpartition("/")[2] == name]
    return paths[0] if len(paths) == 1 else None


class _Renamed(ast.NodeTransformer):
    def __init__(self, alias: str) -> None:
        self._alias = alias

    def visit_Import(self, node: ast.Import) -> ast.AST:
        (name,) = node.names
        return (
            node
            if "." in name.name
            else ast.Import([ast.alias(self._alias, name.asname or name.name)])
        )

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.ImportFrom(self._alias, node.names, 0)


class _Relocated(ast.NodeTransformer):
    def __init__(self, paths: dict[str, str]) -> None:
        self._paths = paths

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(self._paths[node.value]) if node.value in self._paths else node
