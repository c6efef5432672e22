"""Finding an assignment's solutions and hidden tests in what students are to get."""

import json
from collections.abc import Iterator
from typing import Any

from grader.assignment.blueprint import Blueprint
from grader.authoring import likeness


def find_leaks(blueprint: Blueprint, text: str) -> list[str]:
    """What `text` (code, prose or a notebook's JSON) gives away, as "the solution of NAME"
    or "the hidden tests of NAME". Lines that the release itself shows are no secret."""
    text = likeness.squash(_plain_text(text))
    leaks = []
    for form in blueprint.notebooks.values():
        shown = likeness.squash("".join(cell.source for cell in form.release.cells))
        for cell in form.master.cells:
            meta = cell.metadata.get("nbgrader", {})
            if not (meta.get("solution") or meta.get("grade")):
                continue
            lines = likeness.squashed_lines(cell.source.split("\n"), cell.cell_type == "code")
            secret = [line for line in lines if line not in shown]
            if not meta.get("solution"):
                if _holds_tests(text, secret):
                    leaks.append(f"the hidden tests of {meta['grade_id']}")
            elif _holds_solution(text, secret, lines):
                leaks.append(f"the solution of {meta['grade_id']}")
    return leaks


def _holds_solution(text: str, secret: list[str], cell: list[str]) -> bool:
    if likeness.gives_away(likeness.found_together(secret, text), secret):
        return True
    # A solution too short to be told from other code is known by its signature.
    signed = [line for line in cell if line.startswith(("def", "class"))][:1] + secret
    return len(signed) > len(secret) > 0 and likeness.found_together(signed, text) == signed


def _holds_tests(text: str, secret: list[str]) -> bool:
    # Tests are set up much as lessons are: only what they assert tells them apart.
    found = likeness.found_together(secret, text)
    asserts = [line for line in found if line.startswith("assert")]
    nearly_all = likeness.weight(found) >= 0.9 * likeness.weight(secret)
    if asserts:
        return nearly_all or likeness.weight(asserts) >= likeness.DISTINCTIVE
    return nearly_all and likeness.weight(found) >= likeness.DISTINCTIVE


def _plain_text(text: str) -> str:
    try:
        return "\n".join(_strings(json.loads(text)))
    except (ValueError, RecursionError):
        return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
