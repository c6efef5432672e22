"""Jobs on a Dask cluster. A job carries its cells and files, so no file system is shared."""

import logging
import threading
from concurrent.futures import CancelledError

from grader.execution.fingerprint import code_digest, installed_packages
from grader.execution.frameworks import FRAMEWORKS
from grader.execution.job import Environment, ExecutionError, Job, Run
from grader.execution.runner import run_job
from grader.execution.warm import WarmKernels

CONNECT_SECONDS = 10
LEAST_WIDTH = 32  # workers may still be waiting in a cluster's queue when we connect

_kernels: dict[Environment, WarmKernels] = {}  # on a worker: its zygote stays warm between jobs
_lock = threading.Lock()


class DaskPool:
    sandbox = ""

    def __init__(self, environment: Environment, jobs: int | None, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ExecutionError(
                "--scheduler needs Dask: install this package with its extra, as '.[dask]'."
            ) from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ExecutionError(
                f"No Dask scheduler answers at {address}: start one, or correct the address."
            ) from error
        self._environment, self._software = environment, _software()
        threads = sum(self._client.nthreads().values())
        if not threads:
            logging.getLogger("grader").warning(
                "The scheduler has no workers yet: waiting for one."
            )
        self.width = jobs or max(LEAST_WIDTH, 2 * threads)

    def warm_up(self) -> None:
        """Each worker warms up with its first job."""

    def run(self, job: Job) -> Run:
        from distributed import KilledWorker

        try:
            arguments = self._environment, self._software, job
            return self._client.submit(_run_on_worker, *arguments, pure=False).result()
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise ExecutionError(f"the cluster lost the job ({type(error).__name__})") from error

    def close(self) -> None:
        self._client.close()


def _software() -> tuple[str, ...]:
    names = tuple(f"{framework.name}-" for framework in FRAMEWORKS)
    libraries = (name for name in installed_packages() if name.startswith(names))
    return code_digest(["__init__.py", "installed.py", "kit", "execution"]), *libraries


def _run_on_worker(environment: Environment, software: tuple[str, ...], job: Job) -> Run:
    if software != _software():
        raise ExecutionError("a worker has other versions of gluon-course or of a library")
    with _lock:
        if environment not in _kernels:
            _kernels[environment] = WarmKernels(environment)
    return run_job(_kernels[environment], job)
