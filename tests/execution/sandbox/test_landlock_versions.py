"""Files are as safe, and as usable, under an old kernel's Landlock as under today's."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from grader.execution.sandbox import landlock, linux, seccomp
from grader.execution.sandbox.choice import works
from tests import needs
from tests.execution.sandbox import at_each_abi


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    """By ABI: the folder of files outside the sandbox, and what came of each attempt."""
    if not works("landlock"):
        needs.lacking("the landlock sandbox", "docs/sandbox.md says which Linux has it")
    top = tmp_path_factory.mktemp("abis")
    abis = [str(abi) for abi in range(1, landlock.version() + 1)]
    printed = subprocess.check_output([sys.executable, at_each_abi.__file__, top, *abis])
    return {abi: (top / abi, found) for abi, found in json.loads(printed).items()}


def test_no_file_outside_is_emptied_moved_or_replaced(tried):
    for abi, (folder, found) in tried.items():
        assert len(found["harmful"]) >= 24 * len(at_each_abi.FILES)
        assert not [way for way, outcome in found["harmful"].items() if outcome == "done"], abi
        left = {p.relative_to(folder): p.read_text() for p in folder.rglob("*") if p.is_file()}
        assert left == dict.fromkeys(map(Path, at_each_abi.FILES), "theirs"), abi


def test_honest_work_on_files_gives_the_same_at_each_abi(tried):
    for abi, (_, found) in tried.items():
        assert found["honest"] == {
            "overwrite": ["short"],
            "truncate": ["mi"],
            "rename": [None, "mine"],
            "replace across folders": [None, "newer"],
            "rename a folder": [None, "mine"],
            "rename a link": ["../a/new", "mine"],
            "rename a program": ["ran\n"],
            "move": [None, "mine"],
            "mv": [None, "mine"],
            "onto a folder": ["EISDIR", "mine"],
            "left in b": ["moved", "pointer", "saved", "script", "shell", "tree"],
        }, abi


def verdict(program, architecture, number, *arguments):
    """Run a filter as the kernel would."""
    call = struct.pack("IIQ6Q", number, architecture, 0, *(*arguments, *[0] * 6)[:6])
    steps, held = iter(program), 0
    for step in steps:
        code, yes, no, value = struct.unpack("HBBI", step)
        if code == seccomp.RETURN:
            return value
        if code == seccomp.LOAD:
            (held,) = struct.unpack_from("I", call, value)
        elif code == seccomp.AND:
            held &= value
        else:
            taken = held == value if code == seccomp.JUMP_IF_EQUAL else held >= value
            for _ in range(yes if taken else no):
                next(steps)


def test_the_filter_for_aarch64_gives_the_same_verdicts(monkeypatch):
    monkeypatch.setattr(linux, "IS_X86", False)
    program, aarch64 = seccomp.build(True, True, True), 0xC00000B7
    openat, open_by_handle_at, truncate, ftruncate, openat2 = 56, 265, 45, 46, 437
    for number in (openat, open_by_handle_at):
        emptying = [verdict(program, aarch64, number, 0, 0, os.O_TRUNC | m) for m in range(4)]
        assert emptying == [seccomp.REFUSE, seccomp.ALLOW, seccomp.ALLOW, seccomp.REFUSE]
        assert verdict(program, aarch64, number, 0, os.O_TRUNC, os.O_RDONLY) == seccomp.ALLOW
    others = [verdict(program, aarch64, number) for number in (truncate, ftruncate, openat2)]
    assert others == [seccomp.REFUSE, seccomp.ALLOW, seccomp.ABSENT]
