"""Which global names a cell's code reads and defines, found without running it."""

import symtable
import warnings
from collections.abc import Iterable, Iterator

from IPython.core.inputtransformer2 import TransformerManager


def needed(source: str, helpers: Iterable[str]) -> set[str]:
    """The names that this cell reads, itself or through what the helper cells define."""
    names = read(source)
    waiting = {helper: defined(helper) for helper in helpers}
    while used := [helper for helper, gives in waiting.items() if gives & names]:
        for helper in used:
            del waiting[helper]
            names |= read(helper)
    return names


def read(source: str) -> set[str]:
    symbols = list(_global_symbols(source))
    names = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    return names - defined(source)


def defined(source: str) -> set[str]:
    return {s.get_name() for s in _global_symbols(source) if s.is_assigned() or s.is_imported()}


def _global_symbols(source: str) -> Iterator[symtable.Symbol]:
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(source)
            tables = [symtable.symtable(python, "<cell>", "exec")]
    except (SyntaxError, ValueError, RecursionError):
        return
    for table in tables:
        tables.extend(table.get_children())
        yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
