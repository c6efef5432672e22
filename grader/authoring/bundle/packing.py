"""Looking inside packed files, which are known by their first bytes, whatever they are called."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

_LARGEST, _DEEPEST = 256 << 20, 4
_STREAMS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00\x00\x80": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
# 7-Zip, RAR, Zstandard, LZ4, lzip, compress, SQLite and a git bundle.
_CLOSED = (
    b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"LZIP\x01",
    b"\x1f\x9d", b"SQLite format 3", b"# v2 git bundle",
)  # fmt: skip


class Unsearchable(Exception):
    """It is packed in a way that we cannot undo, or is damaged, locked or too large."""


def unpacked(content: bytes, depth: int = 0) -> Iterator[bytes]:
    """The content itself, or else all that is packed in it."""
    if content.startswith(_CLOSED) or depth > _DEEPEST or (depth and len(content) > _LARGEST):
        raise Unsearchable
    try:
        parts = _parts(content)
    except (
        OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile,
        tarfile.TarError,
    ) as error:  # fmt: skip
        raise Unsearchable from error
    if parts is None:
        yield content
    for part in parts or ():
        yield from unpacked(part, depth + 1)


def _parts(content: bytes) -> list[bytes] | None:
    file = io.BytesIO(content)
    for signature, opener in _STREAMS.items():
        if content.startswith(signature):
            return [opener(file).read(_LARGEST + 1)]
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(file) as archive:
            return [archive.open(entry).read(_LARGEST + 1) for entry in archive.infolist()]
    if content[257:262] == b"ustar":
        with tarfile.open(fileobj=file) as tar:
            members = (tar.extractfile(member) for member in tar if member.isfile())
            return [member.read() for member in members if member]
    return None
