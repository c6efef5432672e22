"""What holds of the pipeline as a whole."""

import grimp

from grader.grading.pipeline import DECIDES_NO_MARK
from grader.kit.diagnosis import Diagnosis, NotAnswered
from grader.reporting.feedback import write_feedback
from grader.reporting.report.mistakes import common_mistakes
from tests import courses
from tests.helpers import grade


def test_the_digest_covers_all_code_that_grading_imports():
    graph = grimp.build_graph("grader", cache_dir=None)
    used = graph.find_upstream_modules("grader.grading.batch")
    used |= graph.find_upstream_modules("grader.execution.zygote")
    parts = {name.split(".")[1] for name in used if "." in name}
    assert {"repair", "assignment", "kit", "marks"} <= parts
    assert not parts & {name.removesuffix(".py") for name in DECIDES_NO_MARK}


def test_a_diagnosis_reaches_the_record_and_the_pages_as_data(tmp_path):
    # Read back out of its sentence, this one would come apart at the wrong places.
    said = Diagnosis("<f>(1), expected to be odd, is 0", "{'a': 1}", "mind the <b>")
    cells = [
        courses.given("setup", "from grader.kit.diagnosis import Diagnosis"),
        courses.answer(
            "f", "def f(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
        ),
        courses.test_cell("f-odd", f"assert f(1) == 1, {said!r}"),
    ]
    course = courses.make_course(tmp_path, cells)
    courses.submit(course, "wrong", {"f": "def f(x):\n    return 0"})
    courses.submit(course, "blank", {})
    results = grade(course)
    assert results["wrong"].questions["f"].cells[0].diagnosis == said
    assert results["blank"].questions["f"].cells[0].diagnosis == NotAnswered(question="f")
    assert [mistake.hint for mistake in common_mistakes(list(results.values()))] == [said.hint]
    (page,) = write_feedback(course, "tiny", ["wrong"])
    assert '"Hint">mind the &lt;b&gt;<' in page.read_text()
