"""Measuring, from outside, what a kernel and all that it started are using."""

import contextlib
import os
from pathlib import Path

import psutil

from grader.execution.job import Ending, Limits
from grader.execution.keeper import MEGABYTE

_HAS_CHILDREN_FILES = os.path.exists("/proc/thread-self/children")


def descendants(pid: int) -> list[int]:
    if not _HAS_CHILDREN_FILES:
        with contextlib.suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    found = [pid]
    for parent in found:
        found += [int(child) for text in _of_threads(parent, "children") for child in text.split()]
    return found[1:]


def exceeded(keeper: int, folder: Path, limits: Limits) -> Ending | None:
    processes = descendants(keeper)
    if len(processes) > limits.processes:
        return "processes"
    allowed = limits.memory_mb * MEGABYTE
    # Resident sizes are cheap but count shared pages in every process, so they only raise doubt.
    if _memory(processes, exact=False) > allowed and _memory(processes, exact=True) > allowed:
        return "memory"
    return "disk" if _size(folder) > limits.file_mb * MEGABYTE else None


def seconds_kept_waiting(keeper: int) -> float:
    """How long the kernel was ready to run while the machine's cores were busy with other work."""
    kernel = descendants(keeper)[:1]
    waits = (int(text.split()[1]) for pid in kernel for text in _of_threads(pid, "schedstat"))
    return sum(waits) / 1e9


def _of_threads(pid: int, name: str) -> list[bytes]:
    texts = []
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with (
                contextlib.suppress(OSError),
                open(f"/proc/{pid}/task/{thread}/{name}", "rb", 0) as f,
            ):
                texts.append(f.read())
    return texts


def _memory(processes: list[int], exact: bool) -> int:
    total = 0
    for pid in processes:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            usage = process.memory_full_info() if exact else process.memory_info()
            total += getattr(usage, "pss", usage.rss)
    return total


def _size(folder: Path) -> int:
    total = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with contextlib.suppress(OSError):
                total += max(4096, os.lstat(os.path.join(parent, name)).st_blocks * 512)
    return total
