from collections import Counter

import pytest

from grader.assignment.blueprint import load_blueprint
from grader.authoring.samples import sample_notebooks
from tests.courses import make_course

ANSWERS = """
# %% right: a sum
def double(x): return x + x
# %% wrong: adds
# diagnosis: is 2 added
def double(x): return x + 2
# %% wrong: exits
# diagnosis: crashed the kernel
def double(x): os._exit(1)
# %% wrong: loops
# diagnosis: time limit
def double(x):
    while True: pass
"""


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("samples"))
    (course.root / "answers" / "tiny").mkdir(parents=True)
    (course.root / "answers" / "tiny" / "double.py").write_text(ANSWERS)
    blueprint = load_blueprint(course, "tiny")

    def cells(count, **options):
        samples = sample_notebooks(course, blueprint, count, **options)
        return [{cell.id: cell.source for cell in sample["tiny"].cells} for sample in samples]

    return cells


def test_a_class_is_seeded_and_its_code_is_distinct(draw):
    assert draw(30) == draw(30) != draw(30, seed=1)
    assert len({sample["double"] for sample in draw(200)}) == 200


def test_a_class_has_a_realistic_mix(draw):
    samples = draw(300)
    signs = ["x + x", "2 * x", "x + 2", "NotImplementedError", "_exit", "while True", "SOLUTION"]
    counts = Counter(sign for sample in samples for sign in signs if sign in sample["double"])
    assert counts["x + x"] + counts["2 * x"] > counts["x + 2"] > counts["NotImplementedError"] > 0
    assert counts["_exit"] < 10
    assert counts["while True"] == counts["SOLUTION"] == 0
    written = Counter(sample["written_why"].startswith("*Sample answer") for sample in samples)
    assert written[True] > written[False] > 0


def test_independent_students_share_no_rare_answer(draw):
    for seed in range(10):
        answers = [sample["double"] for sample in draw(10, seed=seed, independent=True)]
        assert sum("x + x" in answer for answer in answers) == 1
        assert sum("x + 2" in answer for answer in answers) not in (2, 3)
