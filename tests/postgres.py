"""A real PostgreSQL server of the tests' own, on a free port of loopback, with a password."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tests import needs

PASSWORD = "s3cret@/ word"


class Server:
    def __init__(self, folder):
        debians = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True)
        self._programs = (
            Path(needs.program("initdb", *debians, package="postgresql")).resolve().parent
        )
        self._folder = folder
        # PostgreSQL refuses to run as root.
        self._account = (
            {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
        )
        (folder / "password").write_text(PASSWORD)
        if self._account:
            shutil.chown(folder, 65534, 65534)
            shutil.chown(folder / "password", 65534, 65534)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        options = "-D data -U teacher --pwfile=password -A scram-sha-256 -E UTF8 --locale=C -N"
        self._run("initdb", *options.split())

    def start(self):
        options = f"-F -p {self.port} -h 127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-w", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "fast", "-w")

    def url(self, database, password=PASSWORD):
        return f"postgresql://teacher:{quote(password, safe='')}@127.0.0.1:{self.port}/{database}"

    def client(self, program, *arguments):
        self._run(program, "-h", "127.0.0.1", "-p", str(self.port), "-U", "teacher", *arguments)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self._folder,
            env={"PATH": os.defpath, "PGPASSWORD": PASSWORD},
            capture_output=True,
            text=True,
            **self._account,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_server():
    # Not under pytest's own folder, which another account may not enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = Server(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
