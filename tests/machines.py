"""Starts of commands that make this machine stand in for another."""

import sys
from pathlib import Path

from grader.execution.sandbox import linux
from grader.installed import PACKAGE
from tests import needs

_UNDER_FILTER = """
import ctypes, os, struct, sys
rules = {rules}
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc = ctypes.CDLL(None)
header = struct.pack("HP", len(rules), ctypes.addressof(code))
assert not libc.prctl(38, 1, 0, 0, 0) and not libc.prctl(22, 2, header, 0, 0)
os.execvp(sys.argv[1], sys.argv[1:])
"""
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ABSENT = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x50026)
_CLONE, _PRCTL = (56, 157) if linux.IS_X86 else (220, 167)


def _absent_if(call, test, first_argument):
    checks = [(_IF_EQUAL, 0, 3, call), (_LOAD, 0, 0, 16), (test, 0, 1, first_argument)]
    return [(_LOAD, 0, 0, 0), *checks, _ABSENT]


def _without(*rules):
    """The system calls answer ENOSYS, for the command and all that it starts."""
    program = [instruction for rule in rules for instruction in rule]
    return [sys.executable, "-c", _UNDER_FILTER.format(rules=[*program, _ALLOW])]


_NAMESPACES = _absent_if(_CLONE, _IF_ANY_BIT, 0x10020000)
_LANDLOCK = [(_LOAD, 0, 0, 0), (_IF_EQUAL, 0, 1, 444), _ABSENT]
_SECCOMP = _absent_if(_PRCTL, _IF_EQUAL, linux.PR_SET_SECCOMP)

NO_SANDBOX = _without(_NAMESPACES, _LANDLOCK)  # as on a Mac, or in an old container
NO_FILTER_EITHER = _without(_NAMESPACES, _LANDLOCK, _SECCOMP)


def open_to_others(folder):
    """For root. Python may lie in its home: a private mount table gets open folders above it."""
    command = [needs.bubblewrap(), "--dev-bind", "/", "/"]
    needed = {Path(p).resolve() for p in (sys.prefix, sys.base_prefix, PACKAGE.parent, folder)}
    closed = {up for path in needed for up in [path, *path.parents] if not up.stat().st_mode & 1}
    for path in sorted(closed - needed):
        command += ["--perms", "755", "--tmpfs", path]
    for path in sorted(needed):
        command += ["--perms", "755", "--dir", path, "--bind", path, path]
    return [*command, "--cap-add", "ALL"]
