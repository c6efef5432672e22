"""Rewriting a student's Markdown, as little as will do, so that it renders to nothing active.

Each rewrite is judged by the parser that Formgrader itself uses, so that no difference between
two readings of the text can let a tag through.
"""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

RASTER_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")

# The parser is quadratic on some input; no written answer comes near this length.
_LONGEST_PARSED = 20_000

_PLAIN_TAG = re.compile(r"</?(?:b|i|u|em|strong|sub|sup|code|br|hr|p) ?/?>", re.IGNORECASE)
_LINK = re.compile(r"https?://|mailto:|#", re.IGNORECASE)
_PICTURE = re.compile(
    rf"attachment:.+|data:(?:{'|'.join(RASTER_TYPES)});base64,[\w+/=%]*|\w[\w.%-]*(?:/\w[\w.%-]*)*"
)
# MathJax can make links and styles, and macros could spell those commands in pieces.
_ACTIVE_TEX = re.compile(
    r"\\(?:href|style|class|cssId|bbox|unicode|mmlToken|require|[gex]?def|let"
    r"|(?:re)?new(?:command|environment))(?![A-Za-z])"
)
_VERBATIM_OR_MARKUP = re.compile(
    rf"(?P<keep>(?P<ticks>`+).+?(?P=ticks)|\$\$.+?\$\$|\$[^$\n]+\$|{_PLAIN_TAG.pattern}|\\.)"
    r"|<(?=[A-Za-z/!?])|\](?=[(:])(?!\((?:https?://|attachment:))",
    re.DOTALL,
)


def inert_markdown(source: str, attachments: Mapping[str, Any]) -> str:
    if not (re.search(r"[<\[&]", source) or _ACTIVE_TEX.search(source)) or _is_literal(source):
        return source
    if len(source) <= _LONGEST_PARSED:
        if _is_harmless(source, attachments):
            return source
        escaped = _VERBATIM_OR_MARKUP.sub(lambda m: m["keep"] or f"&#{ord(m[0])};", source)
        if len(escaped) <= _LONGEST_PARSED and _is_harmless(escaped, attachments):
            return escaped
    return as_literal(source)


def as_literal(text: str) -> str:
    """Markdown that shows this text exactly as it was typed."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text}\n{fence}"


def _is_literal(source: str) -> bool:
    return source == as_literal(source.partition("\n")[2].rpartition("\n")[0])


def _is_harmless(source: str, attachments: Mapping[str, Any]) -> bool:
    # Imported here, as nbconvert is slow to load and most answers never come this far.
    from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

    parser = MarkdownWithMath(IPythonRenderer(escape=False, attachments=dict(attachments)))
    try:
        page, state = parser.parse(source)
    except Exception:  # a lost attachment, say, which would take Formgrader's page down with it
        return False
    return not _ACTIVE_TEX.search(html.unescape(str(page))) and all(
        map(_is_harmless_token, _walk(state.tokens))
    )


def _walk(tokens: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    pending = list(tokens)
    while pending:
        token = pending.pop()
        pending.extend(token.get("children", ()))
        yield token


def _is_harmless_token(token: dict[str, Any]) -> bool:
    match token["type"]:
        case "block_html" | "inline_html":
            return "<" not in _PLAIN_TAG.sub("", token["raw"])
        case "link":
            return _LINK.match(token["attrs"]["url"]) is not None
        case "image":
            return _PICTURE.fullmatch(token["attrs"]["url"]) is not None
    return True
