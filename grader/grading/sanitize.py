"""Making a student's notebook safe for Formgrader, which renders whatever it is given."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from nbformat import NotebookNode, from_dict

from grader.grading.markdown import RASTER_TYPES, as_literal, inert_markdown

_IDENTIFIER = re.compile(r"[\w-]+")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
_WITHHELD = "[This output is not text or a picture, and is not shown.]"


def make_inert(notebook: NotebookNode, trusted: Collection[str] = ()) -> None:
    """Leave nothing that a browser would run. `trusted` has the instructor's cells' sources."""
    notebook.metadata = _only(notebook.metadata, ("kernelspec", "language_info"))
    for number, cell in enumerate(notebook.cells):
        if "id" in cell and not _is_identifier(cell.id):
            cell.id = f"cell-{number}"
        cell.metadata = _cell_metadata(cell.get("metadata", {}))
        if cell.cell_type == "code":
            cell.execution_count = _count(cell)
            cell.outputs = [_output(output) for output in cell.get("outputs", [])]
        else:
            _disarm_text_cell(cell, cell.source in trusted)


def _disarm_text_cell(cell: NotebookNode, trusted: bool) -> None:
    if "attachments" in cell:
        kinds = (*RASTER_TYPES, "image/svg+xml") if trusted else RASTER_TYPES
        bundles = {name: _pictures(bundle, kinds) for name, bundle in cell.attachments.items()}
        cell.attachments = from_dict({name: bundle for name, bundle in bundles.items() if bundle})
    if trusted:
        return
    if cell.cell_type == "markdown":
        cell.source = inert_markdown(cell.source, cell.get("attachments", {}))
    else:
        cell.cell_type, cell.source = "markdown", as_literal(cell.source)


def _cell_metadata(metadata: Mapping[str, Any]) -> NotebookNode:
    kept = _only(metadata, ("deletable", "editable"))
    grading, tags = metadata.get("nbgrader"), metadata.get("tags")
    if isinstance(grading, dict) and _is_identifier(grading.get("grade_id") or "none"):
        kept.nbgrader = grading
    if isinstance(tags, list):
        kept.tags = [tag for tag in tags if _is_identifier(tag)]
    return kept


def _output(output: NotebookNode) -> NotebookNode:
    """Streams and errors are escaped by the page; of rich output, text and pictures stay."""
    if "data" in output:
        data = _pictures(output.data, ("image/png", "image/jpeg"))
        text = output.data.get("text/plain", "" if data else _WITHHELD)
        output.data = from_dict({**data, "text/plain": _joined(text)})
        output.metadata = NotebookNode()
    if "execution_count" in output:
        output.execution_count = _count(output)
    return output


def _pictures(bundle: Mapping[str, Any], kinds: Collection[str]) -> dict[str, str]:
    found = {kind: _joined(bundle[kind]) for kind in kinds if kind in bundle}
    return {kind: data for kind, data in found.items() if _BASE64.fullmatch(data)}


def _joined(text: object) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _count(node: NotebookNode) -> int | None:
    count = node.get("execution_count")
    return count if isinstance(count, int) else None


def _only(mapping: Mapping[str, Any], keys: Collection[str]) -> NotebookNode:
    return from_dict({key: mapping[key] for key in keys if key in mapping})


def _is_identifier(value: object) -> bool:
    return isinstance(value, str) and _IDENTIFIER.fullmatch(value) is not None
