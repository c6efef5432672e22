"""Modules that lie outside site-packages: editable installs, and folders on the import path."""

import hashlib
import os
from pathlib import Path

from grader.execution.interpreter.python import Python
from grader.execution.job import Environment
from grader.installed import installed_course


def project_modules(python: Python, environment: Environment) -> dict[str, str]:
    """Those that a submission may import, and where each lies.

    Only the modules are shown, not the project around them. Where that is the course folder or the
    home folder, any file might hold solutions, so only what the master imports is shown.
    """
    hidden = (*environment.hidden, *environment.secrets, str(Path.home()), str(installed_course()))
    secrets = [Path(path).resolve() for path in hidden]

    def is_shown(name: str, place: Path) -> bool:
        if place.resolve() in secrets:
            return False
        beside_secrets = any(secret.is_relative_to(place.parent.resolve()) for secret in secrets)
        is_plain_folder = os.path.isdir(place) and not os.path.exists(place / "__init__.py")
        return name in environment.imports or not (beside_secrets or is_plain_folder)

    loose = {name: place for name, place in python.loose if is_shown(name, Path(place))}
    modules = loose | dict(python.editable)
    modules.pop("grader", None)  # a kernel has ours
    return modules


def projects_digest(python: Python, environment: Environment) -> str:
    """Their code can change while their version does not."""
    digest = hashlib.sha256()
    for name, place in sorted(project_modules(python, environment).items()):
        digest.update(name.encode())
        for path in [Path(place), *sorted(Path(place).rglob("*.py"))]:
            if path.is_file():
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
