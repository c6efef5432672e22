"""An instructor's notebook as one page that needs no network and no script."""

import base64
import mimetypes
from collections.abc import Mapping
from urllib.parse import unquote

import nh3
from markupsafe import Markup
from mistune.plugins import import_plugin
from nbconvert.filters.markdown_mistune import MarkdownWithMath
from nbformat import NotebookNode

from grader.kit.cells import Cell
from grader.reporting import maths
from grader.reporting.pages import render


def notebook_page(title: str, notebook: NotebookNode, files: Mapping[str, bytes]) -> bytes:
    """`files` lie beside the notebook, and may be its pictures."""
    plugins = [import_plugin(name) for name in ("table", "strikethrough")]
    renderer = maths.MathsRenderer(escape=False, allow_harmful_protocols=True)  # cleaned below
    markdown = MarkdownWithMath(renderer, plugins=plugins)
    cells = [
        (cell, _cleaned(str(markdown(cell.source)), cell, files) if cell.type == "markdown" else "")
        for cell in map(Cell, notebook.cells)
        if cell.source.strip()
    ]
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    return render("solutions.html", title=title, cells=cells, is_python=language == "python")


def _cleaned(html: str, cell: Cell, files: Mapping[str, bytes]) -> Markup:
    """Unlike a student's text, it keeps its links and its own HTML, less scripts and styles."""

    def address(tag: str, attribute: str, value: str) -> str | None:
        if (tag, attribute) == ("a", "href"):  # the notebook's neighbours are not the page's
            return value if value.startswith(("https://", "http://", "mailto:")) else None
        if (tag, attribute) != ("img", "src") or value.startswith("data:image/"):
            return value
        name = unquote(value).removeprefix("./")
        attached = cell.node.get("attachments", {}).get(name.removeprefix("attachment:"), {})
        for kind, data in attached.items():
            data = base64.b64encode(data.encode()).decode() if "<svg" in data else data
            return f"data:{kind};base64,{data}"
        if name in files:
            data = base64.b64encode(files[name]).decode()
            return f"data:{mimetypes.guess_type(name)[0]};base64,{data}"
        return None

    attributes = dict.fromkeys(maths.TAGS, maths.ATTRIBUTES | {"linethickness", "width"})
    return Markup(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS | maths.TAGS,
            attributes=nh3.ALLOWED_ATTRIBUTES | attributes,
            attribute_filter=address,
            url_schemes={"https", "http", "mailto", "data", "attachment"},
        )
    )
