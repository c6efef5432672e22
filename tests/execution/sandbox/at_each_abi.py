"""Try file operations in the Landlock sandbox, as on a kernel that offers an older ABI.

`python at_each_abi.py FOLDER ABI...` makes its own files in FOLDER, and prints what came of each
attempt as JSON. It is a program because the sandbox is forked from a process with one thread.
"""

import errno
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

from grader.execution.job import Limits
from grader.execution.keeper import remove_folder, start_keeper
from grader.execution.sandbox import landlock, linux
from grader.execution.sandbox.view import make_view

HERE, EXCHANGE = -100, 2
OPEN, OPENAT2, RENAMEAT2 = 2, 437, 316 if linux.IS_X86 else 276
NEITHER = 3  # an access mode that neither reads nor writes, so Landlock asks for no right
FILES = ("readable/file", "readable/other", "readable/course/secret", "elsewhere/file")


def harmful(path):
    """Ways to change a file outside the work folder."""
    name = os.fsencode(path)
    for mode in (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, NEITHER):
        flags = mode | os.O_TRUNC
        yield f"openat {mode}", (os.open, path, flags)
        yield f"openat {mode}, creating", (os.open, path, flags | os.O_CREAT)
        how = struct.pack("QQQ", flags, 0, 0)
        yield f"openat2 {mode}", (linux.syscall, OPENAT2, HERE, name, how, len(how))
        if linux.IS_X86:
            yield f"open {mode}", (linux.syscall, OPEN, name, flags)
    yield "through a link", (os.open, link_to(path), os.O_TRUNC)
    yield "through /proc", (os.open, f"/proc/self/fd/{os.open(path, os.O_PATH)}", os.O_TRUNC)
    yield "os.truncate", (os.truncate, path, 0)
    yield "truncate", (linux.syscall, 76 if linux.IS_X86 else 45, name, 0)
    yield "ftruncate", (lambda: os.ftruncate(os.open(path, os.O_RDONLY), 0),)
    yield "rename beside", (os.rename, path, path.with_name("renamed"))
    yield "rename in", (os.rename, path, "taken")
    yield "rename its folder in", (os.rename, path.parent, "taken-folder")
    yield "rename over", (os.replace, made("mine"), path)
    mine = os.fsencode(made("mine"))
    yield "exchange", (linux.syscall, RENAMEAT2, HERE, mine, HERE, name, EXCHANGE)
    yield "hard link", (os.link, path, "linked")
    yield "move", (shutil.move, path, "moved")


def link_to(path):
    Path("link").unlink(missing_ok=True)
    os.symlink(path, "link")
    return "link"


def made(name, text="mine"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def honest():
    """What right answers do with their own files, and what each then finds."""

    def found(*paths):
        return [Path(path).read_text() if os.path.exists(path) else None for path in paths]

    made("a/written twice", "a long first text")
    yield "overwrite", found(made("a/written twice", "short"))
    os.truncate(made("a/cut"), 2)
    yield "truncate", found("a/cut")
    os.rename(made("a/old"), "a/new")
    yield "rename", found("a/old", "a/new")
    made("a/draft", "newer").replace(made("b/saved", "older"))
    yield "replace across folders", found("a/draft", "b/saved")
    os.rename(made("a/tree/deep/leaf").parent.parent, b"b/tree")
    yield "rename a folder", found("a/tree", "b/tree/deep/leaf")
    os.symlink("../a/new", "a/pointer")
    os.rename("a/pointer", "b/pointer")
    yield "rename a link", [os.readlink("b/pointer"), *found("a/new")]
    os.close(os.open("a/script", os.O_CREAT | os.O_WRONLY, 0o700))
    os.rename(made("a/script", "#!/bin/sh\necho ran"), "b/script")
    yield "rename a program", [subprocess.check_output(["b/script"], text=True)]
    shutil.move(made("a/moved"), "b")
    yield "move", found("a/moved", "b/moved")
    subprocess.run(["/bin/mv", made("a/shell"), "b"], check=True)
    yield "mv", found("a/shell", "b/shell")
    yield "onto a folder", [outcome(os.rename, made("a/kept"), "b/tree"), *found("a/kept")]
    yield "left in b", sorted(os.listdir("b"))


def outcome(function, *arguments):
    try:
        function(*arguments)
    except OSError as error:
        return errno.errorcode[error.errno]
    return "done"


def attempts(folder, abi):
    for name in FILES:
        made(folder / name, "theirs")
    landlock.version = lambda: abi
    view = make_view([str(folder / "readable/course")], [str(folder / "readable")])
    ours, theirs = socket.socketpair()
    reader, writer = os.pipe()

    def work():
        tried = {f"{n}: {way}": outcome(*call) for n in FILES for way, call in harmful(folder / n)}
        os.write(writer, json.dumps({"harmful": tried, "honest": dict(honest())}).encode())

    pid, scratch = start_keeper("landlock", view, Limits(), theirs, work, ours.close)
    os.close(writer)
    with open(reader) as report:
        found = report.read()
    os.waitpid(pid, 0)
    remove_folder(scratch)
    return json.loads(found)


if __name__ == "__main__":
    top, *abis = sys.argv[1:]
    print(json.dumps({abi: attempts(Path(top, abi), int(abi)) for abi in abis}))
