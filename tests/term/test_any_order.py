"""After any order of events, every page and export agrees with a model. See model.py."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.suite(name="term")


@pytest.mark.parametrize("seed", range(int(os.environ.get("TERM_SAMPLES", "3"))))
def test_all_agree_with_the_model_after_each_step(tmp_path, seed):
    driver = [sys.executable, "-m", "tests.term.model", tmp_path, str(seed), "40"]
    done = subprocess.run(driver, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, f"After {' '.join(done.stdout.split())}:\n{done.stderr[-4000:]}"
