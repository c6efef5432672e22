"""Run a command again and again, killed one change to the disk later each time.

python -m tests.term.killing START PACKAGE ARGUMENT...

Each run is a fork, in a fresh copy of START/, whose course/ has a week w1. It is killed
with SIGKILL just before its Nth change there. The command is then run to its end, and all that an
instructor can see must be as after a run that was not disturbed.
"""

import os
import re
import shutil
import signal
import sys
import traceback
from itertools import count
from pathlib import Path

from pytest import MonkeyPatch
from sqlalchemy import Engine, event

from tests.commands import exported, grader
from tests.intake.downloads import tree
from tests.packages import install

CHANGES = ("os.rename", "os.link", "os.remove", "shutil.copytree")


def kill_before(number, folder):
    changes = count(1)

    def change(*_):
        if next(changes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(name, arguments):
        path = os.path.abspath(str(arguments[0])) if name in CHANGES else ""
        if path.startswith(str(folder)) and os.path.lexists(path):
            change()

    sys.addaudithook(audit)
    event.listen(Engine, "commit", change)


def is_killed(number, folder, arguments):
    if not (child := os.fork()):
        try:
            kill_before(number, folder)
            grader(*arguments)
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL), f"the command failed with {code}"
    return bool(code)


def outcome(folder):
    private = re.compile(r"course/(\.grader|gradebook\.db|autograded/)")
    files = {name: text for name, text in tree(folder).items() if not private.match(name)}
    return files, exported("w1"), re.sub(r"\S+ \S+ UTC[ ,] ", "", grader("history", "w1"))


def main(start, package, *arguments):
    install(Path(package), MonkeyPatch())
    folder = Path(f"{start}-copy")

    def reset():
        os.chdir(start)
        shutil.rmtree(folder, ignore_errors=True)
        os.chdir(shutil.copytree(start, folder) / "course")

    reset()
    grader(*arguments)
    undisturbed = outcome(folder)
    grader(*arguments)
    assert outcome(folder) == undisturbed, "a second run changed something"
    for number in count(1):
        reset()
        if not is_killed(number, folder, arguments):
            return print(number - 1)
        grader(*arguments)
        for found, expected in zip(outcome(folder), undisturbed, strict=True):
            assert found == expected, f"killed at change {number}:\n{found}\nand not\n{expected}"


if __name__ == "__main__":
    main(*sys.argv[1:])
