"""Writing tables that a spreadsheet program shows as they are, and never runs."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

_FORMULA = re.compile(r"[\t\r]|[\s\ufeff\u200b]*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?|-")  # a lone dash is how an LMS writes "no grade"


def as_text(cell: object) -> str:
    """The cell as text, behind an apostrophe if a spreadsheet would take it for a formula."""
    text = "" if cell is None else str(cell)
    plain = unicodedata.normalize("NFKC", text)  # full-width signs start formulas too
    return f"'{text}" if _FORMULA.match(plain) and not _NUMBER.fullmatch(plain) else text


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    return unguarded_csv(map(as_text, row) for row in rows)


def unguarded_csv(rows: Iterable[Iterable[str]]) -> str:
    """For an LMS's own cells, to which an apostrophe would be a change."""
    table = io.StringIO()
    # The default line ending is kept: with "\n" alone, a "\r" in a name would go unquoted.
    csv.writer(table).writerows(rows)
    return table.getvalue()
