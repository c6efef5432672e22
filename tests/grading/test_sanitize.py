import copy
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune, strip_files_prefix
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from grader.grading.sanitize import make_inert
from tests.reporting.synthetic import HOSTILE

PIXEL = "iVBORw0KGgo="


def inert(*cells, trusted=()):
    notebook = new_notebook(cells=list(cells))
    make_inert(notebook, trusted)
    again = copy.deepcopy(notebook)
    make_inert(again, trusted)
    assert again == notebook
    return notebook


def rendered(source):
    page = markdown2html_mistune(inert(new_markdown_cell(source)).cells[0].source)
    return BeautifulSoup(strip_files_prefix(page), "html.parser")


@pytest.mark.parametrize(
    "source",
    [
        "If $\\|g\\| < c$ and $a<b$, then `x<y` & `<b>` hold.",
        "$$\n\\frac{a}{b} <c\n$$\n\n```python\nif a<b: print('<p x>')\n```",
        "w[0] is **bold**<br>and H<sub>2</sub>O: see [the docs](https://example.org/a?b=1&c=2)",
        "| a | b |\n|---|---|\n| 1 < 2 | ![plot](figures/loss.png) |",
    ],
)
def test_ordinary_answers_are_left_alone(source):
    assert inert(new_markdown_cell(source)).cells[0].source == source


def test_tags_become_text_and_the_rest_still_renders():
    page = rendered(f"**Because** $a<b$ and `<i>`: {HOSTILE}")
    assert [tag.name for tag in page.find_all()] == ["p", "strong", "code"]
    assert page.text.strip() == f"Because $a<b$ and <i>: {HOSTILE}"


PIECES = [
    *(HOSTILE, "<svg onload=x>", "<a href=javascript:x>", "<", ">", "<b>", "<p>", "<!--", "-->"),
    *("[a]", "(javascript:x)", "(files/javascript:x)", ": javascript:x", "<javascript:x>", "!"),
    *("`", "```", "~~~", "$", "$$", "\\", "\n", "\n\n", "\r", "    ", "> ", "- ", "# ", "|", '"'),
    *("\n|-|\n", "\\begin{a}", "\\end{a}", "$\\href{javascript:x}{y}$", "&#92;href", "mermaid"),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_no_mix_of_markup_renders_to_anything_active(source):
    page = rendered(source)
    for tag in page.find_all():
        assert tag.name not in {"script", "svg", "img"}
        assert set(tag.attrs) <= {"class", "id", "href", "style"}
        assert tag.get("href", "#").startswith("#")
    for verbatim in page.find_all(["pre", "code"]):
        verbatim.extract()
    assert "\\href{" not in page.text


def test_a_huge_cell_is_kept_whole_as_plain_text():
    source = "[<" * 200_000
    assert source in inert(new_markdown_cell(source)).cells[0].source


def test_outputs_keep_text_and_raster_pictures_only():
    rich = {"text/html": HOSTILE, "application/javascript": "x", "image/svg+xml": HOSTILE}
    outputs = [
        new_output("display_data", {**rich, "text/plain": "table", "image/png": PIXEL}),
        new_output("display_data", {"text/markdown": HOSTILE, "image/png": f'">{HOSTILE}'}),
        new_output("stream", text="printed"),
    ]
    notebook = inert(new_code_cell(f"# {HOSTILE}", outputs=outputs))
    first, second, third = notebook.cells[0].outputs
    assert first.data == {"text/plain": "table", "image/png": PIXEL}
    assert list(second.data) == ["text/plain"]
    assert (third.text, notebook.cells[0].source) == ("printed", f"# {HOSTILE}")
    nbformat.validate(notebook)


def test_metadata_attachments_and_raw_cells_are_disarmed():
    marked = new_code_cell(metadata={"nbgrader": {"grade_id": "norm"}, "tags": ["demo", HOSTILE]})
    forged = new_code_cell(metadata={"nbgrader": {"grade_id": HOSTILE, "grade": True}})
    forged.execution_count = HOSTILE
    picture = new_markdown_cell("![a](attachment:a.png)")
    picture.attachments = {"a.png": {"image/png": PIXEL, "text/html": HOSTILE}}
    raw = new_raw_cell("<b>raw</b>", metadata={"raw_mimetype": "text/html"})
    notebook = new_notebook()
    notebook.cells = [marked, forged, picture, raw]
    notebook.metadata.widgets = {"state": HOSTILE}
    make_inert(notebook)
    assert not re.search("script|onerror", nbformat.writes(notebook))
    assert marked.metadata == {"nbgrader": {"grade_id": "norm"}, "tags": ["demo"]}
    assert (picture.source, picture.attachments) == (
        "![a](attachment:a.png)",
        {"a.png": {"image/png": PIXEL}},
    )
    assert (raw.cell_type, raw.source) == ("markdown", "```\n<b>raw</b>\n```")
    nbformat.validate(notebook)


def test_the_instructors_own_markup_stays():
    source = '<div class="alert">Mind the <a href="traps.ipynb">traps</a></div>'
    cells = inert(
        new_markdown_cell(source), new_markdown_cell(f"{source}!"), trusted={source}
    ).cells
    assert cells[0].source == source
    assert "<div" not in cells[1].source
