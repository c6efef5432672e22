"""A system-call filter: no network, and none of what namespaces or Landlock leave open."""

import ctypes
import errno
import os
import socket
import struct

from grader.execution.sandbox import linux

# Numbers on (x86-64, AArch64); None where the call does not exist.
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "socket": (41, 198), "socketpair": (53, 199), "io_uring_setup": (425, 425),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "bpf": (321, 280), "perf_event_open": (298, 241), "unshare": (272, 97), "setns": (308, 268),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "msgget": (68, 186),
    "semget": (64, 190), "mq_open": (240, 180), "truncate": (76, 45), "prlimit64": (302, 261),
    "kill": (62, 129), "tkill": (200, 130), "pidfd_open": (434, 434), "rt_sigqueueinfo": (129, 138),
    "setsid": (112, 157), "setpgid": (109, 154), "setpriority": (141, 140),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "open": (2, None), "openat": (257, 56), "open_by_handle_at": (304, 265), "openat2": (437, 437),
}  # fmt: skip

_ALWAYS_REFUSED = [
    "io_uring_setup", "ptrace", "process_vm_readv", "process_vm_writev", "add_key", "request_key",
    "keyctl", "bpf", "perf_event_open", "unshare", "setns",
]  # fmt: skip
_SHARED_WITH_HOST = ["socket", "shmget", "shmat", "shmctl", "msgget", "semget", "mq_open"]
_PLACE_OF_FLAGS = {"open": 1, "openat": 2, "open_by_handle_at": 2}
_SIGNALS = ["kill", "tkill", "pidfd_open", "rt_sigqueueinfo"]
# Landlock does not guard files' attributes, and one process group is what lets all be ended.
# These report success and do nothing, so that shutil.copy and the like still work.
_IGNORED = [
    name
    for name in _NUMBERS
    if any(part in name for part in ("chmod", "chown", "utime", "xattr"))
    or name in ("setsid", "setpgid", "setpriority")
]

LOAD, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, AND, RETURN = 0x20, 0x15, 0x35, 0x54, 0x06
ALLOW, PRETEND, REFUSE = 0x7FFF0000, 0x00050000, 0x00050000 | errno.EPERM
ABSENT = 0x00050000 | errno.ENOSYS


def enter(
    shares_host: bool,
    confine_signals: bool = False,
    guard_lengths: bool = False,
    has_loopback: bool = False,
) -> None:
    """`shares_host` is true without namespaces, where sockets and IPC would reach the host."""
    program = build(shares_host, confine_signals, guard_lengths, has_loopback)
    code = ctypes.create_string_buffer(b"".join(program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    linux.prctl(linux.PR_SET_SECCOMP, 2, ctypes.addressof(header))


def build(
    shares_host: bool, confine_signals: bool, guard_lengths: bool, has_loopback: bool = False
) -> list[bytes]:
    program = [
        _op(LOAD, 4),
        _op(JUMP_IF_EQUAL, 0xC000003E if linux.IS_X86 else 0xC00000B7, yes=1),
        _op(RETURN, REFUSE),
        _op(LOAD, 0),
        _op(JUMP_IF_AT_LEAST, 0x40000000, no=1),  # the x32 numbering
        _op(RETURN, REFUSE),
    ]
    verdicts = dict.fromkeys(_ALWAYS_REFUSED, REFUSE)
    if shares_host:
        verdicts |= dict.fromkeys(_SHARED_WITH_HOST, REFUSE) | dict.fromkeys(_IGNORED, PRETEND)
        program += _only_if("socketpair", 1, socket.SOCK_STREAM, mask=0xF)
        program += _only_if("prlimit64", 0, 0)
    elif has_loopback:  # the families that a network namespace confines
        families = socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK
        program += _only_if("socket", 0, *families)
    else:
        program += _only_if("socket", 0, socket.AF_UNIX)
    if confine_signals:
        verdicts |= dict.fromkeys(_SIGNALS, REFUSE)
    if guard_lengths:
        # A filter cannot read openat2's flags. Told that it is absent, callers use openat.
        verdicts |= {"truncate": REFUSE, "openat2": ABSENT}
        for name, argument in _PLACE_OF_FLAGS.items():
            program += _truncating_needs_writing(name, argument)
    for name, verdict in verdicts.items():
        program += _when(name, [_op(RETURN, verdict)])
    return [*program, _op(RETURN, ALLOW)]


def _truncating_needs_writing(name: str, argument: int) -> list[bytes]:
    """Early Landlock judges an open by its access mode alone, yet O_TRUNC works in every mode.

    Mode 3 neither reads nor writes, so it would empty even a file that cannot be read.
    """
    block = [_op(LOAD, 16 + 8 * argument), _op(AND, os.O_TRUNC | 3)]
    for mode in (os.O_RDONLY, 3):
        block += [_op(JUMP_IF_EQUAL, os.O_TRUNC | mode, no=1), _op(RETURN, REFUSE)]
    return _when(name, [*block, _op(RETURN, ALLOW)])


def _only_if(name: str, argument: int, *values: int, mask: int = 0xFFFFFFFF) -> list[bytes]:
    block = [_op(LOAD, 16 + 8 * argument), _op(AND, mask)]
    for value in values:
        block += [_op(JUMP_IF_EQUAL, value, no=1), _op(RETURN, ALLOW)]
    return _when(name, [*block, _op(RETURN, REFUSE)])


def _when(name: str, block: list[bytes]) -> list[bytes]:
    number = _NUMBERS[name][0 if linux.IS_X86 else 1]
    return [] if number is None else [_op(JUMP_IF_EQUAL, number, no=len(block)), *block]


def _op(code: int, value: int, yes: int = 0, no: int = 0) -> bytes:
    return struct.pack("HBBI", code, yes, no, value)
