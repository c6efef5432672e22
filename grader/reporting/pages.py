"""What the HTML pages share: the templates, and safe rendering of students' code and prose."""

from functools import cache, lru_cache

import mistune
import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.reporting import wording

# Lexers and Markdown parsers are slow on huge input, which is then shown plain, and cut.
_LONGEST_STYLED = 20_000
_LONGEST_SHOWN = 200_000

_PROSE_TAGS = {
    *("p", "br", "hr", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td", "var"),
}


def render(template: str, **values: object) -> bytes:
    # A notebook's JSON can hold half a surrogate pair, which UTF-8 cannot.
    return _environment().get_template(template).render(values).encode(errors="replace")


@lru_cache(maxsize=256)
def code_lines(source: str, python: bool) -> tuple[Markup, ...]:
    """The lines as HTML, highlighted if they are Python."""
    if not python or len(source) > _LONGEST_STYLED:
        return tuple(map(escape, _cut(source).split("\n")))
    styled = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return tuple(map(Markup, styled.rstrip("\n").split("\n")))


def prose(source: str) -> Markup:
    """Markdown as HTML, with tags shown as text and no link or picture to fetch."""
    if len(source) <= _LONGEST_STYLED:
        try:
            return Markup(nh3.clean(str(_markdown()(source)), tags=_PROSE_TAGS, attributes={}))
        except (RecursionError, UnicodeError):
            pass
    return Markup("<pre>{}</pre>").format(_cut(source))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}\n[cut short here]"


class _ProseRenderer(mistune.HTMLRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {text}]"

    def inline_math(self, text: str) -> str:
        return f"<var>{escape(text)}</var>"

    def block_math(self, text: str) -> str:
        return f"<p>{self.inline_math(text)}</p>"


@cache
def _markdown() -> mistune.Markdown:
    return mistune.create_markdown(
        renderer=_ProseRenderer(escape=True), plugins=["math", "table", "strikethrough"]
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("grader.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers = (wording.points, wording.counted, wording.name_and_id, wording.full_name)
    environment.filters.update({each.__name__: each for each in (code_lines, prose, *helpers)})
    environment.filters["percent"] = "{:.0%}".format
    return environment
