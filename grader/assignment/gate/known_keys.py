"""Knowing a key again in a list or a table's column, whatever its encoding, heading or layout."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.assignment.keys import read_key

_TOKEN = re.compile(r"[^\s,;|\"'\[\](){}:=]+")
_SEPARATOR = re.compile(r"[,;|\t]")
_LONGEST, _WIDEST = 32 << 20, 12  # characters; columns, of which a wider table has its outer ones
_BITS = 48  # with fewer, a run of labels could stand in any data by chance


class KnownKeys:
    def __init__(self, paths: list[Path]) -> None:
        self._runs: list[str] = []
        for path in paths:
            with suppress(ValueError):  # inputs, or a key whose fault is told elsewhere
                key = list(map(str, read_key(path.name, path.read_bytes())))
                half = len(key) // 2
                runs = (key[:half], key[half // 2 : half // 2 + half], key[half:], key)
                self._runs += [_joined(_tokens(" ".join(run))) for run in runs if _is_telling(run)]

    def occur_in(self, text: str) -> bool:
        if not self._runs or len(text) > _LONGEST:
            return False
        return any(run in reading for reading in _readings(text) for run in self._runs)


def _readings(text: str) -> Iterator[str]:
    lines = text.splitlines()
    if len(_SEPARATOR.findall(lines[0] if lines[1:] else "")) < _WIDEST:
        yield _joined(_tokens(text))
    split = _SEPARATOR.split if _SEPARATOR.search(text, 0, 10_000) else str.split
    half = _WIDEST // 2
    rows = [row if len(row) <= _WIDEST else row[:half] + row[-half:] for row in map(split, lines)]
    for column in range(width if (width := max(map(len, rows), default=0)) > 1 else 0):
        yield _joined(_tokens("\n".join(row[column] for row in rows if len(row) > column)))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(re.sub(r"\.0+\b(?!\.)", "", text.casefold()))


def _joined(tokens: list[str]) -> str:
    return f" {' '.join(tokens)} "


def _is_telling(run: list[str]) -> bool:
    """Not if it is sorted, counts, or repeats itself, as much innocent data does."""
    changes = sum(one != other for one, other in zip(run, run[1:], strict=False))
    if not changes or changes * math.log2(len(set(run))) < _BITS:
        return False
    ordered = sorted(run, key=lambda token: (len(token), token))
    periods = range(1, min(len(run) // 2, 100) + 1)
    return run not in (ordered, ordered[::-1]) and not any(run[n:] == run[:-n] for n in periods)
