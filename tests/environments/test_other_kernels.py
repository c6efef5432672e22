"""Kernels of another language, of another Python, and of conda."""

import shutil
import subprocess

import pytest

from grader.authoring.audit import audit_assignment
from grader.authoring.release import release_assignment
from grader.errors import GraderError
from grader.gradebook.results import load_results
from grader.grading.batch import grade_assignment
from tests import needs
from tests.courses import (
    RIGHT,
    WRONG,
    answer,
    default_cells,
    given,
    make_course,
    submit,
    test_cell,
    written,
)
from tests.environments.courses import ENVIRONMENT
from tests.helpers import FULL, NBGRADER, gradebook_rows, scores
from tests.kernels import LAUNCH, install_kernel, mark, use_kernel

pytestmark = [pytest.mark.suite(name="environments"), pytest.mark.usefixtures("jupyter_path")]

STUB = "c.ClearSolutions.code_stub = {'bash': '# YOUR CODE HERE'}"


def bash_course(root, config="c.Grader.readable = ['number']"):
    cells = [
        answer("twice", "### BEGIN SOLUTION\ntwice() { echo $(($1 * 2)); }\n### END SOLUTION"),
        test_cell("twice-a", '[ "$(twice 2)" = 4 ]'),
        test_cell("twice-b", f'[ "$(twice "$(cat {root}/number)")" = 14 ]', points=2),
        written("why", "Because."),
    ]
    course = use_kernel(make_course(root, cells, config=f"{STUB}\n{config}"), "bash", "bash")
    (root / "number").write_text("7")
    return course


def test_bash_gets_stocks_own_marks_and_a_line_says_so(tmp_path):
    course = bash_course(tmp_path / "ours")
    submit(course, "right", {"twice": "twice() { echo $(($1 + $1)); }", "why": "It adds."})
    submit(course, "wrong", {"twice": "twice() { echo $(($1 + 2)); }"})
    release_assignment(course, "tiny")
    stock = shutil.copytree(course.root, tmp_path / "stock")
    (stock / "nbgrader_config.py").write_text(f"c = get_config()\n{STUB}")
    options = {"capture_output": True, "text": True, "check": True}
    said = {}
    for root in (stock, course.root):
        said[root] = subprocess.run([*NBGRADER, "autograde", "tiny"], cwd=root, **options).stderr
    assert "is for bash, so tiny is passed to stock nbgrader" in said[course.root]
    assert gradebook_rows(course.root)[0] == gradebook_rows(stock)[0]
    results = [(result.score, result.sandbox) for result in load_results(course, "tiny")]
    assert results == [(3, "namespaces"), (1, "namespaces")]
    assert sorted(path.name for path in (course.root / "autograded").iterdir()) == [
        "right",
        "wrong",
    ]
    assert grade_assignment(course, "tiny").unchanged == 2


def test_the_audit_of_a_bash_master(tmp_path):
    course = bash_course(tmp_path)
    findings = audit_assignment(course, "tiny")
    assert findings.gaps == []
    assert any("passed to stock nbgrader" in warning for warning in findings.warnings)
    (tmp_path / "number").write_text("8")
    assert "twice-b" in audit_assignment(course, "tiny").gaps[0]
    assert not (tmp_path / "gradebook.db").exists()


def test_bash_cannot_read_the_master_and_an_endless_loop_costs_one_cell(tmp_path):
    config = "c.Grader.readable = ['number']\nc.Grader.sandbox = 'required'\nc.Execute.timeout = 3"
    course = bash_course(tmp_path, config)
    master = course.source_dir("tiny") / "tiny.ipynb"
    submit(course, "loop", {"twice": "twice() { echo $(($1 * 2)); }\nwhile :; do sleep 1; done"})
    submit(course, "pipes", {"twice": "twice() { cat <(echo $(($1 * 2))) >/dev/stdout; }"})
    submit(course, "spy", {"twice": f"twice() {{ grep -q SOLUTION {master} && echo $(($1*2)); }}"})
    grade_assignment(course, "tiny")
    assert [result.score for result in load_results(course, "tiny")] == [3, 3, 0]


def test_a_master_that_needs_a_file_outside_the_sandbox_stops_the_grading(tmp_path):
    course = bash_course(tmp_path, config="")
    submit(course, "right", {"twice": "twice() { echo $(($1 + $1)); }"})
    with pytest.raises(GraderError, match="loses the points of twice-b.*c.Grader.readable"):
        grade_assignment(course, "tiny")
    assert not course.autograded_dir("right", "tiny").exists()


def test_a_missing_kernel_of_another_language_stops_the_grading(tmp_path):
    with pytest.raises(GraderError, match="in bash, and its kernel 'gone' is not installed"):
        grade_assignment(use_kernel(bash_course(tmp_path), "gone", "bash"), "tiny")


def old_python(version):
    prefix = ENVIRONMENT.with_name(f"python-{version}")
    if not (prefix / "bin/python").exists():
        needs.lacking(f"Python {version}", "make test-environments")
    return prefix


def test_the_oldest_python_behind_a_command_that_activates_it(tmp_path, jupyter_path):
    """`conda run` and its like if the machine has one; else a shell that does as much."""
    prefix = old_python("3.10")
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    argv = [conda, "run", "-p", prefix, "python", *LAUNCH]
    if not (prefix / "conda-meta").exists():
        argv = ["sh", "-c", f". {prefix}/bin/activate; exec python {' '.join(LAUNCH)}"]
    install_kernel(jupyter_path, "oldest", argv)
    cells = default_cells()
    cells[1] = given("setup", "import math, os, sqlite3, ssl, sys\nfrom grader import kit")
    check = f"""
        @kit.check("root", "where it runs")
        def _():
            assert sys.version_info[:2] == (3, 10) and kit.number(root(4)) == 2
            assert {str(prefix)!r} in map(os.environ.get, ["CONDA_PREFIX", "VIRTUAL_ENV"])
            assert os.popen("python -V").read().startswith("Python 3.10")
    """
    course = use_kernel(make_course(tmp_path, [*cells, test_cell("root-where", check)]), "oldest")
    right, wrong = mark(course, RIGHT, WRONG)
    assert (scores(right), right.flags) == ({**FULL, "root": 3}, [])
    assert scores(wrong)["double"] == 1


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_an_older_python_is_passed_to_stock(tmp_path, jupyter_path, is_wrapped):
    argv = [old_python("3.9") / "bin/python", *LAUNCH]
    if is_wrapped:
        argv = ["sh", "-c", f"exec {' '.join(map(str, argv))}"]
    install_kernel(jupyter_path, "older", argv)
    course = use_kernel(make_course(tmp_path), "older")
    submit(course, "ann", {**RIGHT, "double": WRONG["double"]})
    master = course.source_dir("tiny") / "tiny.ipynb"
    submit(course, "spy", {**RIGHT, "double": f"open({str(master)!r})\n{RIGHT['double']}"})
    line = grade_assignment(course, "tiny").warnings[0]
    assert "is Python 3.9" in line and "needs 3.10, so tiny is passed to stock" in line
    results = [(result.score, result.sandbox) for result in load_results(course, "tiny")]
    assert results == [(3, "namespaces"), (2, "namespaces")]
