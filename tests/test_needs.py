"""No test goes unrun in silence: not for want of a program, and not in a forgotten suite."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(("ci", "summary"), [("", "1 passed, 2 skipped"), ("true", "1 failed")])
def test_a_missing_program_is_a_skip_with_its_remedy_and_in_ci_a_failure(tmp_path, ci, summary):
    need = "needs.program('no-such-program', package='its-package')"
    (tmp_path / "test_module.py").write_text(f"from tests import needs\n{need}")
    (tmp_path / "test_one.py").write_text(
        f"from tests import needs\ndef test_absent(): {need}\n"
        f"def test_present(): needs.program('no-such-program', {sys.executable!r}, package='')"
    )
    hooks = "pytest_configure, pytest_make_collect_report, pytest_runtest_makereport"
    (tmp_path / "conftest.py").write_text(f"from tests.conftest import {hooks}")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env={**os.environ, "CI": ci, "PYTHONPATH": ROOT, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == bool(ci) and summary in done.stdout, done.stdout
    assert ("1 error" in done.stdout) == bool(ci)
    assert "needs no-such-program: apt-get install its-package" in done.stdout


def test_ci_runs_every_slow_suite():
    sources = "".join(path.read_text() for path in (ROOT / "tests").rglob("*.py"))
    marks = re.findall(r"mark\.suite\b(?:\(name=\"([\w-]+)\"\))?", sources)
    assert all(marks), 'write a suite\'s mark with name="NAME"'
    assert set(marks) <= set(
        re.findall(r"suites=\((.*)\)", (ROOT / ".ci/run").read_text())[0].split()
    )
