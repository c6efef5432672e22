"""Collecting a cell's outputs, up to a size."""

import io
import json
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

KEPT_TYPES = ("text/plain", "text/latex", "image/png", "image/jpeg")
TEXT_SHARE = 16  # of a cell's limit, printed text gets one part in this many: the rest is for plots
CELLS_WORTH = 16  # a whole notebook keeps this many times one cell's limit


class Outputs:
    def __init__(self, cell_bytes: int) -> None:
        self._cell_bytes = cell_bytes
        self._notebook_room = CELLS_WORTH * cell_bytes
        self.start_cell()

    def start_cell(self) -> None:
        self._items: list[dict[str, Any]] = []
        self._used = self._printed = 0
        self._cut = False

    def write(self, stream: str, text: str) -> None:
        room = max(0, min(self._room(), self._cell_bytes // TEXT_SHARE - self._printed))
        data = text[: room + 1].encode(errors="replace")
        self._cut = self._cut or len(data) > room
        if not (data := data[:room]):
            return
        if not self._items or self._items[-1].get("name") != stream:
            self._items.append({"name": stream, "text": []})
            self._used += 64
        self._items[-1]["text"].append(data.decode(errors="ignore"))
        self._used += len(data)
        self._printed += len(data)

    def display(self, bundle: dict[str, Any]) -> None:
        data = {kind: bundle[kind] for kind in KEPT_TYPES if isinstance(bundle.get(kind), str)}
        size = len(json.dumps(data)) + 64
        if size > self._room():
            self._cut = True
        elif data:
            self._items.append({"data": data})
            self._used += size

    def clear(self) -> None:
        self.start_cell()

    def end_cell(self) -> list[dict[str, Any]]:
        self._notebook_room -= self._used
        items = [{**i, "text": "".join(i["text"])} if "text" in i else i for i in self._items]
        if self._cut:
            items.append({"name": "stdout", "text": "\n[The rest of the output was cut.]\n"})
        return items

    def _room(self) -> int:
        return max(0, min(self._cell_bytes, self._notebook_room) - self._used)


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(
        self,
        outputs: Outputs,
        name: str,
        descriptor: int,
        listener: Callable[[str, str, FrameType], None],
    ) -> None:
        self._outputs, self.name, self._descriptor = outputs, name, descriptor
        self._listener = listener

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._outputs.write(self.name, text)
        self._listener(self.name, text, sys._getframe().f_back or sys._getframe())
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """Loggers keep the stream from cell to cell, so it stays open."""
