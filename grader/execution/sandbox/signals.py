"""Finding out who kills a kernel: the notebook itself, or something outside it.

Nothing records who sent a SIGKILL. So a kernel that keeps dying is run under a filter by which any
process in it that sends the signal dies of SIGSYS instead.
"""

import ctypes
import errno
import signal
import struct
from collections.abc import Collection

from grader.execution.sandbox import linux

# What an administrator, a scheduler or the machine sends. Any other signal is the code's own doing.
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
CAUGHT_SENDING = signal.SIGSYS

# The call's numbers on (x86-64, AArch64), and which of its arguments is the signal.
_SENDERS = {
    "kill": (62, 129, 1),
    "tkill": (200, 130, 1),
    "tgkill": (234, 131, 2),
    "rt_sigqueueinfo": (129, 138, 1),
    "rt_tgsigqueueinfo": (297, 240, 2),
    "pidfd_send_signal": (424, 424, 1),
}
# Ways to have Linux send a signal later, with the argument's value that asks for it.
_RLIMIT_CPU, _F_SETSIG = 0, 10
_ARRANGERS = {
    "setrlimit": (160, 164, 0, _RLIMIT_CPU),
    "prlimit64": (302, 261, 1, _RLIMIT_CPU),
    "fcntl": (72, 25, 1, _F_SETSIG),
}
_TIMER_CREATE = (222, 107)

_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _REFUSE, _KILL_PROCESS = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_Instruction = tuple[int, int, int, int]  # code, jump if so, jump if not, value


def catch_senders(signals: Collection[int]) -> bool:
    """Put this process and its children under the filter. False if there is none to be had."""
    if not signals or not linux.SUPPORTED:
        return False
    machine = 0 if linux.IS_X86 else 1
    rules = [(row[machine], row[2], number) for row in _SENDERS.values() for number in signals]
    rules += [(row[machine], row[2], row[3]) for row in _ARRANGERS.values()]
    program = [instruction for rule in rules for instruction in _fatal_if(*rule)]
    program += [(_LOAD, 0, 0, 0), (_JUMP_IF_EQUAL, 0, 1, _TIMER_CREATE[machine])]
    program += [(_RETURN, 0, 0, _REFUSE), (_RETURN, 0, 0, _ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    try:
        linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
        linux.prctl(linux.PR_SET_SECCOMP, 2, ctypes.addressof(header))
    except OSError:
        return False
    return True


def _fatal_if(call: int, argument: int, value: int) -> list[_Instruction]:
    return [
        (_LOAD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 3, call),
        (_LOAD, 0, 0, 16 + 8 * argument),
        (_JUMP_IF_EQUAL, 0, 1, value),
        (_RETURN, 0, 0, _KILL_PROCESS),
    ]
