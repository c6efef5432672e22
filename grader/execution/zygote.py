"""The warm process that kernels are forked from.

It imports the libraries once and never sees a notebook: cells go straight to the fork. So each
submission starts from the same memory, with nothing in it of an earlier one.
"""

import contextlib
import gc
import importlib
import importlib.util
import json
import os
import pkgutil
import re
import select
import socket
import sys
import threading
import time
from pathlib import Path

from grader import kit
from grader.execution import wire
from grader.execution.frameworks import FRAMEWORKS
from grader.execution.job import Limits
from grader.execution.keeper import remove_folder, start_keeper
from grader.execution.kernel.shell import make_shell
from grader.execution.kernel.worker import serve
from grader.execution.sandbox.view import make_view

# What a notebook may write after `kit.`: today's modules, and those that have moved.
KIT = {module.name for module in pkgutil.iter_modules(kit.__path__)} | {
    name.removeprefix("kit.") for name in kit.aliases.MOVED if re.fullmatch(r"kit\.\w+", name)
}
NOT_IN_CHECKS = {"download", "lab", "rehearsal", "review", "__main__"}
# Libraries that leave one thread after import, as forking needs, and what their users load next.
PRELOADABLE = {
    **{framework.name: [framework.name, *framework.preload] for framework in FRAMEWORKS},
    "matplotlib": ["matplotlib.pyplot", "matplotlib_inline.backend_inline"],
}


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings = wire.receive(control)
    try:
        shell = make_shell()
        _preload(settings["preload"])
    except Exception as error:
        wire.send(control, f"{type(error).__name__}: {error}".splitlines()[0])
        return
    view = make_view(settings["hidden"], settings["readable"])
    gc.freeze()  # so that a fork's collections do not copy every page
    wire.send(control, None)

    folders: dict[int, Path] = {}
    with contextlib.suppress(ConnectionError):
        while True:
            _bury(folders, os.WNOHANG)
            if not select.select([control], [], [], 1)[0]:
                continue
            request, descriptors, _, _ = socket.recv_fds(control, 4096, 2)
            if not request:
                break
            limits = Limits(**json.loads(request))
            with (
                socket.socket(fileno=descriptors[0]) as channel,
                socket.socket(fileno=descriptors[1]) as lifeline,
            ):
                channel.set_inheritable(False)
                pid, folder = start_keeper(
                    settings["sandbox"],
                    view,
                    limits,
                    lifeline,
                    lambda: serve(shell, channel, limits),  # noqa: B023 - runs before the next turn
                    control.close,
                )
            folders[pid] = folder
            wire.send(control, [pid, str(folder)])
    _bury(folders, 0)
    os._exit(0)


def _preload(wanted: list[str]) -> None:
    names = set(PRELOADABLE) if "grader" in wanted else set(wanted)
    for name, modules in PRELOADABLE.items():
        if name in names and importlib.util.find_spec(name):
            for module in modules:
                importlib.import_module(module)
    if "grader" in wanted:
        _load_kit()
    for thread in threading.enumerate():  # matplotlib times the making of its font cache
        if thread is not threading.current_thread():
            thread.join(10)
    if sys.platform == "linux" and len(os.listdir("/proc/self/task")) > 1:
        time.sleep(0.5)  # a thread that was joined takes a moment to go
        if len(os.listdir("/proc/self/task")) > 1:
            raise RuntimeError("a library started threads, so kernels cannot be forked safely")


def _load_kit() -> None:
    """Only a module that is loaded can be guarded against changes: load all that checks use."""
    names = [module.name for module in pkgutil.walk_packages(kit.__path__, "grader.kit.")]
    for name in names + [f"grader.kit.{name}" for name in sorted(KIT)]:
        if name.rpartition(".")[2] not in NOT_IN_CHECKS:
            importlib.import_module(name)
    kit.data.preload()


def _bury(folders: dict[int, Path], flags: int) -> None:
    for pid in list(folders):
        if os.waitpid(pid, flags)[0]:
            remove_folder(folders.pop(pid))
