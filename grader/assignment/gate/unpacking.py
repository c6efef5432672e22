"""Getting at what a file says. Its kind is known by its first bytes, whatever it is called."""

import bz2
import email
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

_LARGEST, _DEEPEST = 256 << 20, 4
_STREAMS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00\x00\x80": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
# 7-Zip, RAR, Zstandard, LZ4, lzip, compress, and git's bundles and packs.
_CLOSED = (
    b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"LZIP\x01",
    b"\x1f\x9d", b"# v2 git bundle", b"# v3 git bundle", b"PACK\0\0\0",
)  # fmt: skip
_MAIL = re.compile(rb"(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?(?i:Content-Type: *multipart/)")
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|div)", re.IGNORECASE)
_LINE_BREAK, _TAG = (
    re.compile(r"<(?:br|/p|/div|/li|/h\d|/w:p|/a:p)\b[^<>]*>"),
    re.compile("<[^<>]*>"),
)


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


def words_of(text: str) -> str:
    """As a reader would see it: without a notebook's JSON, or a page's tags."""
    if _MARKUP.match(text):
        return html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", text)))
    try:
        return "\n".join(_strings(json.loads(text)))
    except (ValueError, RecursionError):
        return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.removesuffix("\n")
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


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
    if _MAIL.match(content[:20_000]) and b"\nContent-Transfer-Encoding:" in content:
        parts = (part.get_payload(decode=True) for part in email.message_from_bytes(content).walk())
        return [part for part in parts if isinstance(part, bytes)]
    return _text_of_pdf(content) if content.startswith(b"%PDF-") else None


def _text_of_pdf(content: bytes) -> list[bytes] | None:
    import pypdfium2  # few courses need it

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            text = "\n".join(page.get_textpage().get_text_bounded() for page in document)
    except pypdfium2.PdfiumError:
        return None  # damaged or locked, for a student too
    return [b"\n" + text.encode(errors="replace")]
