"""What the HTML pages share: the templates, and safe rendering of students' code and prose."""

import re
import threading
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from urllib.parse import unquote

import mistune
import nh3
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from mistune.plugins import import_plugin
from nbconvert.filters.markdown_mistune import MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.reporting import maths, wording
from grader.reporting.titles import plain_name

# Lexers and Markdown parsers are slow on huge input, which is then shown plain, and cut.
_LONGEST_STYLED = 20_000
_LONGEST_SHOWN = 200_000

_PROSE_TAGS = {
    *("p", "br", "hr", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td", "var"),
}
_PASTED = re.compile(r"(?<=\]\()data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_renderer = threading.local()  # its pictures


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


def code_block(source: str, marked: Collection[int] = (), python: bool = True) -> Markup:
    return Markup(_environment().get_template("parts.html").module.code(source, marked, python))  # type: ignore[attr-defined]


def prose(source: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Markdown and maths as HTML, with tags shown as text and nothing to fetch. Only with
    `pictures`, which are data: addresses by the name that the text gives them, are any shown."""
    shown = dict(pictures or {})

    def set_aside(pasted: re.Match[str]) -> str:
        shown[name := f"pasted-{len(shown)}"] = pasted[0] if pictures is not None else ""
        return name

    text = _PASTED.sub(set_aside, source)
    if len(text) <= _LONGEST_STYLED:
        _renderer.pictures = shown
        try:
            return Markup(_cleaner().clean(str(_markdown()(text))))
        except (RecursionError, UnicodeError):
            pass
    return Markup("<pre>{}</pre>").format(_cut(source))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}\n[cut short here]"


class _ProseRenderer(maths.MathsRenderer):
    def image(self, text: str, url: str, title: str | None = None) -> str:
        if address := _renderer.pictures.get(unquote(url)):
            return f'<img src="{escape(address)}" alt="A picture">'
        return f"[picture: {text}]"


@cache
def _markdown() -> mistune.Markdown:
    """It finds maths where Jupyter does."""
    plugins = [import_plugin(name) for name in ("table", "strikethrough")]
    return MarkdownWithMath(_ProseRenderer(escape=True), plugins=plugins)


@cache
def _cleaner() -> nh3.Cleaner:
    attributes = dict.fromkeys(maths.TAGS, maths.ATTRIBUTES | {"linethickness", "width"})
    attributes |= {"img": {"src", "alt"}, "ol": {"start"}}
    tags = _PROSE_TAGS | maths.TAGS | {"img"}
    return nh3.Cleaner(tags=tags, attributes=attributes, url_schemes={"data"})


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
    environment.filters.update(
        {each.__name__: each for each in (code_lines, prose, plain_name, *helpers)}
    )
    environment.filters["percent"] = "{:.0%}".format
    return environment
