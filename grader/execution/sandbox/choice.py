"""Which sandbox this machine offers, found by entering it."""

import functools
import os
import socket
import subprocess
import sys

from grader.execution.interpreter.launching import python_command
from grader.execution.job import ExecutionError, Limits
from grader.execution.keeper import remove_folder, start_keeper
from grader.execution.sandbox import linux
from grader.execution.sandbox.view import make_view

KINDS = ("namespaces", "landlock")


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
