"""Running a cell's source, without IPython's own loop, which a student's code can reconfigure."""

import ast
import asyncio
import builtins
import inspect
import linecache
from collections.abc import Collection
from typing import Any

from grader.kit.syntax import to_python

PROVIDED = "_grader_provided"


class Provided(dict[str, Any]):
    """What the instructor's cells imported and defined, and behind that the builtins."""

    def __missing__(self, name: str) -> Any:
        try:
            return getattr(builtins, name)
        except AttributeError:
            raise NameError(f"name {name!r} is not defined") from None


def cell_filename(index: int) -> str:
    return f"<cell {index}>"


def parse_cell(source: str, filename: str, show_source: bool) -> ast.Module:
    python = to_python(source)
    if show_source:
        linecache.cache[filename] = (len(python), None, python.splitlines(True), filename)
    return ast.parse(python, filename)


def bound_names(tree: ast.AST) -> set[str]:
    """Every name that is bound or deleted anywhere in the tree, in whatever scope."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None), str):
            names.add(name)
    return names


def global_definitions(tree: ast.AST) -> set[str]:
    """The names that the cell's imports and definitions bind outside any function."""
    if isinstance(tree, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {tree.name}
    if isinstance(tree, ast.alias):
        return bound_names(tree)
    statements = (node for node in ast.iter_child_nodes(tree) if not isinstance(node, ast.expr))
    return {name for node in statements for name in global_definitions(node)}


def pin_names(tree: ast.Module, names: Collection[str]) -> ast.Module:
    """Make the cell read these names from `Provided`, whatever a student has bound to them."""

    class Pin(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            if node.id not in names or node.id == "super":  # the compiler must see super by name
                return node
            parts = ast.Name(PROVIDED, ast.Load()), ast.Constant(node.id)
            holder, key = (ast.copy_location(part, node) for part in parts)
            return ast.copy_location(ast.Subscript(holder, key, ast.Load()), node)

        def visit_match_case(self, node: ast.match_case) -> ast.AST:
            node.body = [self.visit(statement) for statement in node.body]  # patterns take names
            return node

    return Pin().visit(tree)


def run_cell(tree: ast.Module, filename: str, namespace: dict[str, Any]) -> Any:
    """Run the cell and return the value of its last expression, if it ends in one."""
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr):
        _run(tree, filename, "exec", namespace)
        return None
    _run(ast.Module(tree.body[:-1], []), filename, "exec", namespace)
    return _run(ast.Expression(last.value), filename, "eval", namespace)


def _run(tree: Any, filename: str, mode: str, namespace: dict[str, Any]) -> Any:
    code = compile(tree, filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, True, optimize=0)
    result = eval(code, namespace)
    return asyncio.run(result) if code.co_flags & inspect.CO_COROUTINE else result
