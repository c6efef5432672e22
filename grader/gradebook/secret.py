"""The course's secret, from which the probes draw their inputs."""

import secrets
from pathlib import Path
from typing import Literal

from grader.assignment.blueprint import Blueprint
from grader.course import Course
from grader.gradebook.stored import FileFormat

_FILE = FileFormat(dict[Literal["secret"], str], "delete it, and a new one is drawn")


def read_secret(course: Course) -> str:
    """Empty until a class is first graded, so that an audit before that can be repeated."""
    return (_FILE.read(secret_path(course)) or {}).get("secret", "")


def ensure_secret(course: Course, blueprint: Blueprint) -> None:
    if read_secret(course) or not any(form.is_sealed for form in blueprint.notebooks.values()):
        return
    with course.lock():
        _FILE.write(secret_path(course), {"secret": read_secret(course) or secrets.token_hex(32)})
        secret_path(course).chmod(0o660 if course.directory.groupshared else 0o600)


def secret_path(course: Course) -> Path:
    return course.state_dir / "secret.json"
