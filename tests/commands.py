"""Running `grader` in this process, in the current folder."""

import json

import pytest
from typer.testing import CliRunner

from grader.cli import app
from grader.errors import GraderError


def _run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def grader(*arguments):
    """What it prints, and then its warnings."""
    result = _run(*arguments)
    return result.stdout + "".join(s for s in result.stderr.splitlines(True) if "Warning" in s)


def refusal(*arguments):
    with pytest.raises(GraderError) as error:
        _run(*arguments)
    return str(error.value)


def exported(*arguments):
    rows = json.loads(_run("export", *arguments, "--format", "json").stdout)
    return {row["student"]: row for row in rows}
