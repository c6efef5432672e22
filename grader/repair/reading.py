"""Bytes to a notebook: forgiving of how it was saved, and keeping only what grading needs."""

import codecs
import json
import re
from typing import Any

from nbformat import NotebookNode

from grader.kit.hand_in import outline
from grader.kit.hosted import is_set_up_cell
from grader.text import to_text

MAX_MEGABYTES = 64
MAX_CELLS = 5000
MAX_NESTING = 100
MAX_CODE_CHARACTERS = 5_000_000

_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"{\\rtf": "a rich-text document",
    b"<": "a web page (HTML)",
}
_TOO_DEEP = f"is nested more than {MAX_NESTING} levels deep, which is the limit"


class Unreadable(Exception):
    """The message completes the sentence 'The file ...'."""


def check_size(size: int) -> None:
    if size > MAX_MEGABYTES << 20:
        raise Unreadable(f"is too large: {size >> 20} MB, and the size limit is {MAX_MEGABYTES} MB")


def read_notebook(data: bytes) -> tuple[NotebookNode, list[str]]:
    """The notebook's cells, without outputs, and what had to be mended to read them."""
    check_size(len(data))
    text, encoding = to_text(data)
    document = _parse(data, text)
    notes = []
    if encoding == "utf-8" and data.startswith(codecs.BOM_UTF8):
        notes.append("removed a byte-order mark from the file")
    elif encoding != "utf-8":
        notes.append(f"read the file as {encoding.upper()}")

    cells = document.get("cells")
    if cells is None and isinstance(document.get("worksheets"), list):
        notes.append("converted the notebook from nbformat 3")
        sheets = (_mapping(sheet).get("cells") for sheet in document["worksheets"])
        cells = [cell for sheet in sheets if isinstance(sheet, list) for cell in sheet]
    if not isinstance(cells, list):
        raise Unreadable("is JSON, but not a notebook: it has no cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has {len(cells)} cells, and the limit is {MAX_CELLS}")
    _check_nesting(document)

    clean = [_clean_cell(cell) for cell in cells if isinstance(cell, dict)]
    clean = [cell for cell in clean if not is_set_up_cell(cell.source)]  # ours, and may be large
    if sum(len(cell.source) for cell in clean if cell.cell_type == "code") > MAX_CODE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_CODE_CHARACTERS} characters of code, the size limit")
    kernel = _mapping(_mapping(document.get("metadata")).get("kernelspec")).get("name")
    metadata = {"kernelspec": NotebookNode(name=kernel)} if isinstance(kernel, str) else {}
    metadata[outline.KEY] = NotebookNode(
        _mapping(_mapping(document.get("metadata")).get(outline.KEY))
    )
    node = NotebookNode(cells=clean, metadata=NotebookNode(metadata), nbformat=4, nbformat_minor=4)
    return node, notes


def _parse(data: bytes, text: str) -> dict[str, Any]:
    text = text.strip("\0\x1a \t\r\n\ufeff")
    if not text:
        raise Unreadable("is empty")
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature) or text[:8].encode(errors="replace").startswith(signature):
            raise Unreadable(f"is {kind}, not a notebook")
    try:
        document = json.loads(text, strict=False)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    except ValueError as error:
        if not text.startswith("{"):
            raise Unreadable("is not a notebook: it holds plain text or a script") from None
        if re.search(r"^<{7} ", text, re.MULTILINE):
            raise Unreadable("holds an unresolved git merge conflict") from None
        raise Unreadable(f"is cut off (truncated) or damaged: invalid JSON, {error}") from None
    return _mapping(document)


def _check_nesting(document: dict[str, Any]) -> None:
    level: list[Any] = [document]
    for _ in range(MAX_NESTING):
        parts = (part.values() if isinstance(part, dict) else part for part in level)
        level = [item for part in parts for item in part if isinstance(item, dict | list)]
    if level:
        raise Unreadable(_TOO_DEEP)


def ran_without_error(cell: dict[str, Any]) -> bool:
    outputs = cell.get("outputs")
    kinds = [_mapping(o).get("output_type") for o in outputs] if isinstance(outputs, list) else []
    return isinstance(cell.get("execution_count"), int) and "error" not in kinds


def _clean_cell(raw: dict[str, Any]) -> NotebookNode:
    metadata = _mapping(raw.get("metadata"))
    nbgrader = _mapping(metadata.get("nbgrader"))
    kind = {"heading": "markdown"}.get(str(raw.get("cell_type")), raw.get("cell_type"))
    cell = NotebookNode(
        cell_type=kind if kind in ("markdown", "raw") else "code",
        source=_text(raw.get("source", raw.get("input"))),
        metadata=NotebookNode(),
        id=_text(raw.get("id")),
    )
    if isinstance(nbgrader.get("grade_id"), str):
        roles = {role: nbgrader.get(role) is True for role in ("grade", "solution", "locked")}
        cell.metadata.nbgrader = NotebookNode(grade_id=_text(nbgrader["grade_id"]), **roles)
        # By these, a cell of an earlier release is told from one that the student has edited.
        cell.metadata.nbgrader.checksum = _text(nbgrader.get("checksum"))
        if isinstance(points := nbgrader.get("points"), int | float) and abs(points) < 1e9:
            cell.metadata.nbgrader.points = points
    if ran_without_error(raw):
        cell.execution_count = raw["execution_count"]
    if isinstance(metadata.get("tags"), list):
        cell.metadata.tags = [tag for tag in metadata["tags"] if isinstance(tag, str)]
    if cell.cell_type == "markdown" and (attachments := _mapping(raw.get("attachments"))):
        cell.attachments = {
            _text(name): {_text(kind): _text(data) for kind, data in _mapping(bundle).items()}
            for name, bundle in attachments.items()
        }
    return cell


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
