"""Running a cell's source, without IPython's own loop, which a student's code can reconfigure."""

import __future__

import ast
import asyncio
import builtins
import contextlib
import functools
import inspect
import linecache
import re
from collections.abc import Callable, Collection
from typing import Any

from grader.kit.syntax import to_python

PROVIDED = "_grader_provided"
_WRAPPER = re.compile(r"\A(\s*)%%(?:time[ \t]*|capture\b(.*))(?=\r?\n)")
_AWAITING = ast.Await | ast.AsyncFor | ast.AsyncWith
_IN_A_LOOP = ("create_task", "ensure_future", "get_running_loop")
_COMPILERS = re.compile(r"\b(n?jit|(gu)?vectorize|cfunc|script)\b")

Around = Callable[[ast.stmt], contextlib.AbstractContextManager[object]]
Values = list[tuple[ast.stmt, Any]]


class Provided(dict[str, Any]):
    """What the instructor's cells imported and defined, and behind that the builtins."""

    def __missing__(self, name: str) -> Any:
        try:
            return getattr(builtins, name)
        except AttributeError:
            raise NameError(f"name {name!r} is not defined") from None


def cell_filename(index: int) -> str:
    return f"<cell {index}>"


def unwrap(source: str) -> tuple[str, list[str] | None]:
    """The cell without `%%time` and `%%capture`, and the arguments of the latter if it is there.

    Left to those magics, the body would run as code of no cell, with no one to answer for it.
    """
    capture = None
    while magic := _WRAPPER.match(source):
        capture = capture if magic[2] is None else magic[2].split()
        source = magic[1] + source[magic.end() :]
    return source, capture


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


def mocked_names(tree: ast.Module, earlier: set[str]) -> set[str]:
    """The attributes that a test may leave replaced on purpose: `m.f = g`, `patch(...).start()`.

    If it stops a patch, those of `earlier` tests change too.
    """
    attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    names = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    if any(node.attr in ("stop", "stopall") for node in attributes):
        names |= earlier
    if any(node.attr == "start" for node in attributes):
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        patches = (call for call in calls if re.search(r"\bpatch\b", ast.unparse(call.func)))
        targets = (arg for call in patches for arg in call.args if isinstance(arg, ast.Constant))
        names |= {str(target.value).rpartition(".")[2] for target in targets}
    return names


def ends_in_semicolon(source: str, tree: ast.Module) -> bool:
    last = tree.body[-1]
    rest = to_python(source).encode().splitlines()[(last.end_lineno or 1) - 1 :]
    return bool(rest) and rest[0][last.end_col_offset :].lstrip().startswith(b";")


def binds_unseen(statement: ast.stmt) -> bool:
    """Whether it may bind names that it does not spell, as `import *` and `%run` do."""
    if isinstance(statement, ast.ImportFrom):
        return statement.names[0].name == "*"
    call = getattr(statement, "value", None)
    if not isinstance(statement, ast.Expr) or not isinstance(call, ast.Call) or not call.args:
        return False
    if getattr(call.func, "attr", "") == "run_line_magic":
        return getattr(call.args[0], "value", "") in ("run", "pylab", "store")
    return False


def is_compiled(node: ast.AST) -> bool:
    """Whether Numba or the like reads this function's code, so that it must stay as written."""
    return any(_COMPILERS.search(ast.unparse(d)) for d in getattr(node, "decorator_list", ()))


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

        def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
            return node if is_compiled(node) else self.generic_visit(node)

        def generic_visit(self, node: ast.AST) -> ast.AST:
            """Annotations may be kept as text, and read."""
            fields = (field for field in ("annotation", "returns") if field in node._fields)
            annotations: dict[str, Any] = {field: getattr(node, field) for field in fields}
            vars(node).update(dict.fromkeys(annotations))
            vars(super().generic_visit(node)).update(annotations)
            return node

    return Pin().visit(tree)


def run_cell(
    tree: ast.Module,
    filename: str,
    namespace: dict[str, Any],
    shows_all: bool,
    around: Around | None = None,
) -> Values:
    """Run the cell, and return the value of its last expression, or of all, unless it is None.

    As in IPython, each statement is compiled when its turn comes, so what stands above a stray
    `return` still runs. `around` is entered for each.
    """

    def run(node: ast.stmt) -> tuple[Any, bool]:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        if namespace.get("annotations") is __future__.annotations:
            flags |= __future__.annotations.compiler_flag
        if isinstance(node, ast.Expr) and (shows_all or node is tree.body[-1]):
            code = compile(ast.Expression(node.value), filename, "eval", flags, True, optimize=0)
        else:
            code = compile(ast.Module([node], []), filename, "exec", flags, True, optimize=0)
        return eval(code, namespace), bool(code.co_flags & inspect.CO_COROUTINE)

    async def run_in_loop() -> None:
        for node in tree.body:
            with enter(node):
                value, is_pending = run(node)
                values.append((node, await value if is_pending else value))

    enter: Around = around or contextlib.nullcontext
    values: Values = []
    if _needs_a_loop(tree):
        if _event_loop().is_closed():
            _event_loop.cache_clear()
        asyncio.set_event_loop(_event_loop())
        _event_loop().run_until_complete(run_in_loop())
    else:
        for node in tree.body:
            with enter(node):
                values.append((node, run(node)[0]))
    return [(node, value) for node, value in values if value is not None]


@functools.cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for the session, since a task that one cell starts may be awaited in another."""
    return asyncio.new_event_loop()


def _needs_a_loop(tree: ast.AST) -> bool:
    pending = [tree]
    while pending:
        node = pending.pop()
        name = getattr(node, "attr", None) or getattr(node, "id", None)
        if isinstance(node, _AWAITING) or getattr(node, "is_async", False) or name in _IN_A_LOOP:
            return True
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return False
