"""Reading a cell's code, which may use IPython's syntax."""

import ast
import warnings

from IPython.core.inputtransformer2 import TransformerManager

from grader.assignment.regions import Markers

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def parse_cell(source: str) -> ast.Module:
    """The cell's syntax tree, with the cell's own line numbers. Raises SyntaxError."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source)
        except SyntaxError:
            lines = source.split("\n")
            dropped = next(index for index, line in enumerate(lines) if line.strip())
            return ast.parse("\n" * dropped + TransformerManager().transform_cell(source))


def is_docstring(node: ast.AST) -> bool:
    """Also true of other statements that are only a constant, such as `...`."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def solution_lines(source: str, markers: Markers) -> set[int]:
    """The numbers of an answer cell's lines that students write: all, if it has no markers."""
    if markers.occur_in(source):
        return markers.inside(source)
    return set(range(1, source.count("\n") + 2))
