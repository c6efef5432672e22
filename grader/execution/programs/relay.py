"""Inside the sandbox: starting each kernel, and carrying bytes between it and its client.

The kernel listens on the sandbox's own loopback, since not every kernel can use anything but TCP.
This process has no more rights than the kernel has, and is trusted no more.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grader.execution import wire

PORTS = ("shell_port", "iopub_port", "stdin_port", "control_port", "hb_port")
FIRST_PORT = 29000  # clear of those that Linux hands out, and of those that exercises use
LOOPBACK = "127.0.0.1"


def serve(channel: socket.socket, files: Path) -> None:
    # A shell's & leaves these ignored, and a kernel that inherits that cannot be interrupted.
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    shutil.copytree(files, ".", dirs_exist_ok=True)
    port = FIRST_PORT
    while descriptors := socket.recv_fds(channel, 1, 1 + len(PORTS))[1]:
        line, *listeners = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        ports = dict(zip(PORTS, range(port, port + len(PORTS)), strict=True))
        port += len(PORTS)
        kernel = _start(wire.receive(line), ports)
        for listener, inner in zip(listeners, ports.values(), strict=True):
            _beside(_accept, listener, inner, kernel)
        _beside(_pass_signals, line, kernel)
        _beside(_report_end, line, kernel)


def _start(request: dict[str, Any], ports: dict[str, int]) -> subprocess.Popen[bytes]:
    with tempfile.NamedTemporaryFile("w", suffix=".json", dir="/tmp", delete=False) as file:
        json.dump(request["connection"] | ports | {"transport": "tcp", "ip": LOOPBACK}, file)
    argv = [part.replace("{connection_file}", file.name) for part in request["argv"]]
    here = {"HOME": os.getcwd(), "PWD": os.getcwd(), "TMPDIR": "/tmp", "IPYTHONDIR": "/tmp/ipython"}
    outside = ("XDG_CACHE_HOME", "MPLCONFIGDIR")  # folders to write in, which are not here
    variables = {name: value for name, value in request["variables"].items() if name not in outside}
    return subprocess.Popen(argv, env=variables | here, start_new_session=True)


def _beside(work: Callable[..., None], *arguments: object) -> None:
    def run() -> None:
        with contextlib.suppress(OSError):  # one end has gone, as the other will notice
            work(*arguments)

    threading.Thread(target=run, daemon=True).start()


def _pass_signals(line: socket.socket, kernel: subprocess.Popen[bytes]) -> None:
    while number := line.recv(1):
        os.killpg(kernel.pid, number[0])


def _report_end(line: socket.socket, kernel: subprocess.Popen[bytes]) -> None:
    kernel.wait()
    line.shutdown(socket.SHUT_RDWR)


def _accept(listener: socket.socket, port: int, kernel: subprocess.Popen[bytes]) -> None:
    while True:
        _beside(_join, listener.accept()[0], port, kernel)


def _join(client: socket.socket, port: int, kernel: subprocess.Popen[bytes]) -> None:
    with client:
        while kernel.returncode is None:
            with socket.socket() as inner:
                if inner.connect_ex((LOOPBACK, port)) == 0:
                    inner.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _beside(_carry, client, inner)
                    return _carry(inner, client)
            time.sleep(0.02)  # it is still starting


def _carry(source: socket.socket, target: socket.socket) -> None:
    try:
        while data := source.recv(1 << 16):
            target.sendall(data)
    finally:
        target.shutdown(socket.SHUT_RDWR)
