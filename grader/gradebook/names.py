"""Comparing people's names and ids, however they were typed or saved."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

_WITH_DECIMALS = re.compile(r"^(\d+)[.,]00?$")


def words(text: str) -> list[str]:
    """The words of `text`, without letter case, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(c for c in decomposed if unicodedata.category(c)[0] != "M" and c not in "'’`")
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare))


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    return "".join(words(text))


def title_key(title: str) -> tuple[str, ...]:
    """The same for "week04" and "Week 4", but not for "hw 1.1" and "hw11"."""
    return tuple(id_key(part) for word in words(title) for part in re.findall(r"\d+|\D+", word))


def name_key(name: str) -> str:
    """The same for "Doe, Jane" and "jane doe"."""
    return " ".join(sorted(words(name)))


def whole_number(identifier: str) -> str:
    return _WITH_DECIMALS.sub(r"\1", identifier)


def id_key(identifier: str) -> str:
    """The same for "00123" and the 123 or 123.0 that a spreadsheet makes of it."""
    text = whole_number(identifier.strip().casefold())
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def index(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """For each key that is not empty, the values that it is paired with."""
    found = defaultdict(set)
    for key, value in pairs:
        if key:
            found[key].add(value)
    return dict(found)
