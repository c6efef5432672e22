"""Released functions that the package no longer calls. The table of aliases leads here."""

import json
from pathlib import Path

from grader.assignment.form import Question
from grader.gradebook.stored import FileFormat
from grader.text import to_text

_STATE = FileFormat(dict, "restore it from a backup")


def write_state(path: Path, state: dict) -> None:
    if state != read_state(path):
        _STATE.write(path, state)


def read_state(path: Path) -> dict:
    return _STATE.read(path) or {}


def decode_table(data: bytes) -> str:
    return to_text(data)[0]


def decode_notebook(data: bytes) -> tuple[str, str]:
    text, encoding = to_text(data)
    return text, json.detect_encoding(data) if encoding.startswith("utf") else encoding


class Target(Question):
    def __init__(self, key: str, name: str, notebook: str, points: float, solution: str) -> None:
        super().__init__(name, key, False, [], points, notebook, solution)


SHORTEST_SECRET_LINE = 20
NOT_AS_AT_HOME = [
    *("ModuleNotFoundError", "ImportError", "OSError", "FileNotFoundError", "PermissionError"),
    *("EOFError", "MXNetError"),
]
