"""Under Landlock alone, /dev/shm and sockets are the host's, so they are closed to submissions.

These stand-ins keep right answers working that would use them without knowing.
"""

import _multiprocessing
import ctypes
import functools
import inspect
import mmap
import sys
from typing import Any

from grader.execution.sandbox import linux


def install() -> None:
    _use_anonymous_semaphores()
    if "mxnet" in sys.modules:
        _load_batches_in_process(sys.modules["mxnet"].gluon.data.DataLoader)


def _use_anonymous_semaphores() -> None:
    named: Any = _multiprocessing.SemLock
    pages = []

    class AnonymousSemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, maximum: int, *_: object) -> Any:
            pages.append(mmap.mmap(-1, 64))  # shared with the children that are forked later
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            linux.libc.sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, maximum, None)

    _multiprocessing.SemLock = AnonymousSemLock


def _load_batches_in_process(loader: Any) -> None:
    original = loader.__init__
    signature = inspect.signature(original)

    @functools.wraps(original)
    def without_workers(*args: Any, **kwargs: Any) -> None:
        call = signature.bind(*args, **kwargs)
        call.arguments["num_workers"] = 0
        original(**call.arguments)

    loader.__init__ = without_workers
