"""The kernel's loop: receive a cell, run it, report how it ended."""

import ast
import builtins
import contextlib
import os
import random
import signal
import socket
import sys
import time
from pathlib import Path
from typing import Any

from IPython.display import display

from grader.execution import frameworks, wire
from grader.execution.job import Limits
from grader.execution.kernel import compiling
from grader.execution.kernel.failures import describe_failure, exhausted
from grader.execution.kernel.leftovers import Leftovers
from grader.execution.kernel.outputs import Outputs, Stream
from grader.execution.kernel.patches import Patches
from grader.execution.kernel.shell import Shell
from grader.execution.sandbox import signals

_UNBOUND = object()


def serve(shell: Shell, channel: socket.socket, limits: Limits) -> None:
    with contextlib.suppress(EOFError, ConnectionError):
        start = wire.receive(channel)
        for name in start["files"]:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(wire.receive_bytes(channel))
        is_watched = signals.catch_senders(start["suspect_signals"])
        kernel = Kernel(shell, limits, set(start["provided"]), start["seed"], start["tidy"])
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        wire.send(channel, is_watched)
        while True:
            request = wire.receive(channel)
            wire.send(channel, {"ticket": request.pop("ticket"), **kernel.run(**request)})


class Kernel:
    def __init__(
        self, shell: Shell, limits: Limits, names: set[str], seed: int, tidy: bool
    ) -> None:
        self._shell, self._names, self._tidy = shell, names, tidy
        self._pid = os.getpid()
        self._provided = compiling.Provided()
        # What the provided names and the answers should mean. IPython has its own open and exit.
        self._kept = {name: shell.user_ns[name] for name in names & shell.user_ns.keys()}
        self._instructors: set[int] = set()
        self._question = ""
        self._recursion_limit = sys.getrecursionlimit()
        shell.outputs = Outputs(limits.output_kb * 1024)
        self._streams = Stream(shell.outputs, "stdout", 1), Stream(shell.outputs, "stderr", 2)
        sys.setswitchinterval(1e-4)  # a busy thread that a cell left must not starve later ones
        sys.path.append(os.getcwd())
        os.environ["GRADER_SEED"] = str(seed)
        random.seed(seed)
        for framework in frameworks.loaded():
            framework.seed(seed)
        self._patches, self._leftovers = Patches([]), Leftovers()

    def run(
        self, index: int, source: str, role: str, question: str, defines: list[str]
    ) -> dict[str, Any]:
        if self._tidy and (not question or question != self._question):
            self._restore_names()
        self._question = question
        shell = self._shell
        shell.outputs.start_cell()
        shell.tried_install, shell.swallowed = False, None
        sys.stdout, sys.stderr = self._streams
        reply: dict[str, Any] = {"ending": "done"}
        error: BaseException | None = None
        started = time.perf_counter()
        try:
            reply["value"] = self._execute(index, source, role)
        except BaseException as raised:
            error = raised
        self._disarm()
        reply["patched"] = [] if role == "given" else self._patches.undo()
        late_errors = [framework.wait() for framework in frameworks.loaded()]
        error = error or shell.swallowed or next(filter(None, late_errors), None)
        reply["seconds"] = time.perf_counter() - started
        if error is not None:
            reply["ending"] = exhausted(error) or "error"
            reply["failure"] = describe_failure(error, index, self._instructors)
        _flush_figures()
        reply["left_behind"] = self._take_stock(role, defines)
        return {**reply, "outputs": shell.outputs.end_cell(), "tried_install": shell.tried_install}

    def _execute(self, index: int, source: str, role: str) -> str | None:
        filename, namespace = compiling.cell_filename(index), self._shell.user_ns
        tree = compiling.parse_cell(source, filename, show_source=role != "test")
        namespace[compiling.PROVIDED], namespace["__builtins__"] = self._provided, builtins
        if role in ("given", "test"):
            self._instructors.add(index)
            value = self._run_instructors_cell(tree, filename)
        else:
            value = compiling.run_cell(tree, filename, namespace)
        if value is None or source.rstrip().endswith(";"):
            return None
        if role == "test":  # this decides partial credit, so no formatter of IPython's may shape it
            text = repr(value)[:200]
            self._shell.outputs.display({"text/plain": text})
            return text
        display(value)
        return None

    def _run_instructors_cell(self, tree: ast.Module, filename: str) -> Any:
        namespace = self._shell.user_ns
        known = self._names & (self._provided.keys() | vars(builtins).keys())
        tree = compiling.pin_names(tree, known - compiling.bound_names(tree))
        defined = self._names & compiling.global_definitions(tree)
        before = {name: namespace.get(name, _UNBOUND) for name in defined}
        try:
            value = compiling.run_cell(tree, filename, namespace)
            before.clear()  # it ran through, so even an unchanged value is the cell's own
            return value
        finally:
            for name in defined & namespace.keys():
                if namespace[name] is not before.get(name, _UNBOUND):
                    self._provided[name] = self._kept[name] = namespace[name]

    def _disarm(self) -> None:
        """Stop what would run the student's code in the midst of a later cell, or of this loop."""
        sys.settrace(None)
        sys.setprofile(None)
        if os.getpid() != self._pid:  # the cell forked, and this is the copy
            os._exit(0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        if sys.getrecursionlimit() < self._recursion_limit:
            sys.setrecursionlimit(self._recursion_limit)

    def _take_stock(self, role: str, defines: list[str]) -> list[str]:
        namespace = self._shell.user_ns
        if role == "given":
            self._patches, self._leftovers = Patches(self._provided.values()), Leftovers()
            return []
        self._kept.update({name: namespace[name] for name in defines if name in namespace})
        left = [*self._leftovers.changed(), *(f"the name {name}" for name in self._rebound())]
        if self._tidy:
            self._leftovers.undo()
        return left

    def _rebound(self) -> list[str]:
        namespace = self._shell.user_ns
        lost = [n for n, value in self._kept.items() if namespace.get(n, _UNBOUND) is not value]
        shadowing = (self._names & namespace.keys() & vars(builtins).keys()) - self._kept.keys()
        return lost + [n for n in sorted(shadowing) if namespace[n] is not getattr(builtins, n)]

    def _restore_names(self) -> None:
        for name in self._rebound():
            self._shell.user_ns.pop(name, None)
        self._shell.user_ns.update(self._kept)


def _flush_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums():
        with contextlib.suppress(Exception):
            pyplot.show()
        pyplot.close("all")
