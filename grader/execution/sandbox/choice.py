"""Which sandbox this machine offers, found by entering it; and the refusal where it has none."""

import functools
import os
import socket
import subprocess
import sys

from grader.errors import GraderError
from grader.execution.interpreter.launching import python_command
from grader.execution.job import Limits
from grader.execution.keeper import remove_folder, start_keeper
from grader.execution.sandbox import linux
from grader.execution.sandbox.view import make_view

KINDS = ("namespaces", "landlock")
# Another account under the system-call filter. It hides only what file modes hide, so no setting
# names it: it is for a caller that has closed every secret of the machine to other accounts.
FILTER = "filter"
GET_ONE = (
    "Grade on Linux with user namespaces or Landlock (on a Mac or Windows, in a Linux virtual "
    "machine)"
)
OR_GO_WITHOUT = "or, if you trust every submission, set c.Grader.sandbox = 'off'"


class NoSandbox(GraderError):
    """Not an ExecutionError: that is recorded for one submission, and this stops the class."""


def refusal(lack: str, remedy: str = GET_ONE) -> NoSandbox:
    return NoSandbox(
        f"No sandbox, no grading: {lack}. Without one, students' code can read the solutions and "
        f"your files. {remedy}, {OR_GO_WITHOUT}."
    )


@functools.cache
def works(kind: str) -> bool:
    command = [*python_command(__name__), kind]
    return linux.SUPPORTED and subprocess.run(command, capture_output=True).returncode == 0


def available_sandbox() -> str:
    """'namespaces', 'landlock' or 'none'."""
    return next((kind for kind in KINDS if works(kind)), "none")


def choose_sandbox(setting: str, fallback: str = "", machine: str = "this machine") -> str:
    """The kind that code runs in, or NoSandbox. Every way of grading asks here.

    `fallback` is what will do for the caller under "auto": FILTER, or "none" for our own answers.
    """
    if setting == "off":
        return "none"
    kinds = KINDS if setting in ("auto", "required") else (setting,)
    if kind := next(filter(works, kinds), ""):
        return kind
    if setting == "auto" and fallback and (fallback == "none" or works(fallback)):
        return fallback
    if setting in KINDS and (other := available_sandbox()) != "none":
        lack = f"c.Grader.sandbox is {setting!r}, and {machine} offers only {other!r}"
        raise refusal(lack, "Remove that setting")
    raise refusal(f"{machine} offers no sandbox")


def main() -> None:
    ours, theirs = socket.socketpair()
    reader, writer = os.pipe()

    def report() -> None:
        try:
            socket.socket().close()
        except PermissionError:  # so the filter is in force, and was not merely accepted
            os.write(writer, b"confined")

    pid, folder = start_keeper(sys.argv[1], make_view(), Limits(), theirs, report, ours.close)
    os.close(writer)
    os.waitpid(pid, 0)
    remove_folder(folder)
    sys.exit(os.read(reader, 8) != b"confined")
