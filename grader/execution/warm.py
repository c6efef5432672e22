"""Warm kernels on this machine: one zygote, and a sandboxed fork of it for each run."""

import contextlib
import dataclasses
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from grader.execution import wire
from grader.execution.connection import Connection, Disturbed
from grader.execution.job import Environment, ExecutionError, Job
from grader.execution.sandbox.choice import choose_sandbox, python_command

# Only these pass from the instructor's environment, where any other could hold a secret.
INHERITED = [
    "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONUSERBASE",
    "XDG_CACHE_HOME", "MPLCONFIGDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
]  # fmt: skip
FIXED = {
    "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
    "USER": "student",
    "NBGRADER_EXECUTION": "autograde",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PIP_NO_INDEX": "1",
    # One core to a submission; and a process with threads could not be forked safely.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


class WarmKernels:
    """Safe to use from several threads. The zygote starts with the first kernel."""

    def __init__(self, environment: Environment) -> None:
        self.sandbox = choose_sandbox(environment.sandbox)
        self._environment = environment
        self._lock = threading.Lock()
        self._zygote: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._lifelines: set[socket.socket] = set()
        self._closed = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives until close()

    @contextlib.contextmanager
    def kernel(self, job: Job, tidy: bool) -> Iterator[Connection]:
        channel, their_channel = socket.socketpair()
        lifeline, their_lifeline = socket.socketpair()
        with channel, lifeline:
            try:
                with their_channel, their_lifeline, self._lock:
                    keeper, folder = self._fork(job, their_channel, their_lifeline)
                    self._lifelines.add(lifeline)
                connection = Connection(job, channel, lifeline, keeper, Path(folder))
                try:
                    connection.start(tidy)
                except Disturbed as error:
                    raise Disturbed(f"{error} ({self._last_words()})") from error
                yield connection
                if self._closed:
                    raise ExecutionError("grading was stopped")
            finally:
                self._lifelines.discard(lifeline)

    def warm_up(self) -> None:
        with self._lock:
            self._control()

    def close(self) -> None:
        self._closed = True
        with self._lock:
            for lifeline in list(self._lifelines):
                with contextlib.suppress(OSError):
                    lifeline.shutdown(socket.SHUT_RDWR)
            if self._zygote:
                process, control = self._zygote
                control.close()
                process.wait()  # it outlives its keepers, and they their kernels
            self._log.close()

    def _fork(self, job: Job, *sockets: socket.socket) -> tuple[int, str]:
        control = self._control()
        request = json.dumps(dataclasses.asdict(job.limits)).encode()
        try:
            socket.send_fds(control, [request], [each.fileno() for each in sockets])
            return wire.receive(control)
        except (OSError, EOFError) as error:
            raise Disturbed(f"no kernel could be forked ({self._last_words()})") from error

    def _control(self) -> socket.socket:
        if self._closed:
            raise ExecutionError("grading was stopped")
        if self._zygote is None or self._zygote[0].poll() is not None:
            self._zygote = self._start_zygote()
        return self._zygote[1]

    def _start_zygote(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        control, theirs = socket.socketpair()
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        with theirs:
            process = subprocess.Popen(
                [*python_command("grader.execution.zygote"), str(theirs.fileno())],
                env=inherited | FIXED,
                cwd="/",
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                start_new_session=True,  # Ctrl-C is for us; the zygote ends when we hang up
            )
        settings = dataclasses.asdict(self._environment) | {"sandbox": self.sandbox}
        settings["hidden"] = [*settings["hidden"], str(Path.home())]
        try:
            wire.send(control, settings)
            problem = wire.receive(control)
        except (OSError, EOFError):
            problem = self._last_words()
        if problem:
            control.close()
            process.wait()
            raise ExecutionError(f"Python could not prepare for grading ({problem})")
        return process, control

    def _last_words(self) -> str:
        if self._log.closed:
            return "stopped"
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 1000, max(0, size - 1000)).decode(errors="replace")
        return (tail.strip().splitlines() or ["it said nothing"])[-1]
