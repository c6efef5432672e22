"""What a test cell is called on a page: by its checks' titles, or else by its name."""

import ast
from functools import lru_cache

from grader.assignment.form import Slot
from grader.kit.syntax import parse_cell


def check_title(slot: Slot) -> str:
    return _title(slot.cell.source, slot.released) or plain_name(slot.name, slot.question)


def plain_name(cell: str, question: str) -> str:
    return cell.removeprefix(f"{question}-").replace("-", " ").replace("_", " ")


@lru_cache(maxsize=1024)
def _title(source: str, released: str) -> str:
    """From `kit.check(QUESTION, TITLE)`, or from the docstring that opens many a nbgrader test."""
    try:
        tree, given = parse_cell(source), parse_cell(released)
    except (SyntaxError, ValueError):
        return ""
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    titles = [
        str(call.args[1].value)
        for call in sorted(calls, key=lambda call: call.lineno)
        if ast.unparse(call.func) == "kit.check"
        and call.args[1:]
        and isinstance(call.args[1], ast.Constant)
    ]
    return "; ".join(dict.fromkeys(titles)) or (ast.get_docstring(given) or "").partition("\n")[0]
