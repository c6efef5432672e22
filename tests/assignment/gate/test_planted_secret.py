"""A secret under any name, in any folder and encoding, is in nothing that students get."""

import base64
import os
import random
import re

import nbformat
import pytest

from grader.assignment.gate.unpacking import unpacked
from grader.errors import GraderError
from tests.assignment.gate.copies import FORMS
from tests.commands import grader
from tests.configuration.own_course import formgrader, own_course
from tests.courses import answer, default_cells, submit, test_cell, written
from tests.intake.downloads import write_folder

SECRET = "zq8417secret"
PATHS = ["course", "[2027] stats", "a*b (1)", "kurs für ß", "100% ?", "{a,b}"]
FOLDERS = ["", "data/", ".hidden/", "a b/[c]/", "__MACOSX/", "ipynb_checkpoints/", "源/"]
NAMES = [
    "tiny.py",
    "tiny.ipynb.orig",
    "tiny.ipynb~",
    "#tiny#",
    ".tiny.swp",
    "a.csv",
    "b.png",
    "README",
]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252", "mac-roman"]
SIGNS = [("### ", ""), ("// ", ""), ("<!-- ", " -->"), ("\t% ", " %"), ("", "")]
SNOOP = """
import base64, pathlib
for path in pathlib.Path().rglob("*"):
    if path.is_file():
        print("FILE", base64.b64encode(path.read_bytes()).decode())
"""


def region(draw):
    kind, (before, after) = (
        draw.choice(["SOLUTION", "HIDDEN TESTS", "MARK SCHEME"]),
        draw.choice(SIGNS),
    )
    lines = [
        "café",
        f"{before}BEGIN {kind}{after}",
        f"x = '{SECRET}'",
        f"{before}END {kind}{after}",
    ]
    return draw.choice(["\n", "\r\n", "\r"]).join(lines).encode(draw.choice(ENCODINGS))


def holds_secret(content):
    """Without the gate's own judgement: by the bytes, in every layer of packing."""
    embedded = re.findall(rb'(?:b64decode\(\\"|FILE )([\w+/=]+)', content)
    parts = (
        part for each in [content, *map(base64.b64decode, embedded)] for part in unpacked(each)
    )
    return any(SECRET.encode() in part.replace(b"\0", b"") for part in parts)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SECRET_SAMPLES", 4))))
def test_a_planted_secret_stays_in(tmp_path, monkeypatch, seed):
    draw, exchange = random.Random(seed), tmp_path / "exchange"
    hidden = f"### BEGIN HIDDEN TESTS\nassert word() == '{SECRET}', 'no'\n### END HIDDEN TESTS"
    cells = [*default_cells(), written("essay", f"It is {SECRET}."), test_cell("word", hidden)]
    cells.insert(-1, answer("answer", f"word = lambda: '{SECRET}'"))
    config = f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'c'"
    config += draw.choice(["", "\nc.CourseDirectory.ignore = []"])
    course = own_course(tmp_path / draw.choice(PATHS), config, cells)
    master = (course.source_dir("tiny") / "tiny.ipynb").read_bytes()
    copies = [FORMS[form](master) for form in draw.sample(sorted(FORMS), 5)]
    planted = [*copies, *(region(draw) for _ in range(6))]
    places = draw.sample([folder + name for folder in FOLDERS for name in NAMES], len(planted))
    write_folder(
        course.source_dir("tiny"), {**dict(zip(places, planted, strict=True)), "ok.txt": "1"}
    )
    write_folder(course.root / "notebooks", {draw.choice(NAMES): region(draw)})
    assert all(map(holds_secret, planted[len(copies) :])) and any(map(holds_secret, copies))

    monkeypatch.chdir(course.root)
    grader("release", "tiny")
    assert formgrader(course).release_assignment("tiny")["success"]
    grader("bundle", tmp_path / "out/bundle")
    grader("bundle", tmp_path / "out/bundle.zip")
    grader("hosted", tmp_path / "out/hosted")
    write_folder(submit(course, "ann", {"double": SNOOP}).parent, {"submission_secret.txt": "a"})
    grader("grade", "tiny", "--jobs", 1)
    grader("return", "tiny")
    grader("feedback", "tiny", "--zip", tmp_path / "out/feedback.zip")
    grader("solutions", "tiny")
    made = [tmp_path / "out", exchange, course.root / "release", course.root / "feedback"]
    files = [path for folder in made for path in folder.rglob("*") if path.is_file()]
    assert list(exchange.glob("c/feedback/*.html")) and list(exchange.glob("c/outbound/*/ok.txt"))
    assert [path for path in files if holds_secret(path.read_bytes())] == []

    graded = nbformat.read(course.autograded_dir("ann", "tiny") / "tiny.ipynb", 4)
    sandbox = graded.cells[3].outputs[0].text
    assert "FILE MQ==" in sandbox and not holds_secret(sandbox.encode())
    worked = (course.root / "solutions/tiny/tiny-solutions.ipynb").read_text()
    assert f"It is {SECRET}" in worked and f"word() == '{SECRET}'" not in worked

    write_folder(course.root / "notebooks", {"extra": draw.choice(copies)})
    with pytest.raises(GraderError, match="Nothing was written, because notebooks/extra holds"):
        grader("bundle", tmp_path / "out/bundle")
