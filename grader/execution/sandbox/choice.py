"""Which sandbox this machine offers, found by entering it."""

import functools
import os
import socket
import subprocess
import sys

from grader.execution.job import ExecutionError, Limits
from grader.execution.keeper import remove_folder, start_keeper
from grader.execution.sandbox import linux
from grader.execution.sandbox.view import make_view
from grader.installed import PACKAGE

KINDS = ("namespaces", "landlock")


def python_command(module: str) -> list[str]:
    """Run a module of this very package, wherever it lies, with nothing of the working folder."""
    start = f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import {module} as m; m.main()"
    return [sys.executable, "-P", "-c", start]


@functools.cache
def works(kind: str) -> bool:
    command = [*python_command(__name__), kind]
    return linux.SUPPORTED and subprocess.run(command, capture_output=True).returncode == 0


def available_sandbox() -> str:
    """'namespaces', 'landlock' or 'none'."""
    return next((kind for kind in KINDS if works(kind)), "none")


def choose_sandbox(setting: str) -> str:
    if setting == "off":
        return "none"
    kind = available_sandbox() if setting not in KINDS else setting if works(setting) else "none"
    if kind == "none" and setting != "auto":
        raise ExecutionError(
            f"c.Grader.sandbox is {setting!r}, but this machine offers no such sandbox: grade on "
            "Linux with user namespaces or Landlock, or set it to 'auto'."
        )
    return kind


def main() -> None:
    ours, theirs = socket.socketpair()
    reader, writer = os.pipe()

    def report() -> None:
        os.write(writer, b"confined")

    pid, folder = start_keeper(sys.argv[1], make_view(), Limits(), theirs, report, ours.close)
    os.close(writer)
    os.waitpid(pid, 0)
    remove_folder(folder)
    sys.exit(os.read(reader, 8) != b"confined")
