"""The command and the variables with which a module of ours runs under any Python."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.execution.frameworks import FRAMEWORKS
from grader.execution.interpreter.python import Python
from grader.installed import PACKAGE

# Only `grader` is loaded, by its path: the folder around it holds our other packages.
START = """
import importlib.util, sys
sys.path[:] = [entry for entry in sys.path if entry]
spec = importlib.util.spec_from_file_location("grader", {package!r})
sys.modules["grader"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["grader"])
importlib.import_module({module!r}).main()
"""
# Only these pass from the instructor's environment, where any other could hold a secret.
INHERITED = [
    "HOME",
    "LANG",
    "LC_ALL",
    "TZ",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "PYTHONUSERBASE",
    "XDG_CACHE_HOME",
    "MPLCONFIGDIR",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
]
DEFAULTS = {
    "USER": "student",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MALLOC_ARENA_MAX": "2",
    **{name: value for framework in FRAMEWORKS for name, value in framework.variables},
}
FIXED = {
    "NBGRADER_EXECUTION": "autograde",
    "PIP_NO_INDEX": "1",
    "PYTHONOPTIMIZE": "",
    # One core to a submission; and a process with threads could not be forked safely.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


def python_command(module: str, python: Sequence[str] = (sys.executable,)) -> list[str]:
    """Run a module of this very package, wherever it lies, with nothing of the working folder."""
    return [*python, "-c", START.format(package=str(PACKAGE / "__init__.py"), module=module)]


def variables(python: Python) -> dict[str, str]:
    return kernel_variables(python.command[0], dict(python.variables))


def kernel_variables(program: str, own: dict[str, str]) -> dict[str, str]:
    """`own` are those that the kernelspec or its wrapper sets."""
    inherited = {
        name: os.environ[name] for name in (*INHERITED, "PYTHONPATH") if name in os.environ
    }
    programs = [*added(own, "PATH"), str(Path(program).parent)]
    path = os.pathsep.join([*programs, "/usr/local/bin", "/usr/bin", "/bin"])
    return inherited | DEFAULTS | own | FIXED | {"PATH": path}


def added_folders(python: Python) -> list[str]:
    """Where the kernelspec or its wrapper says that programs and shared libraries lie."""
    own = dict(python.variables)
    return [*added(own, "PATH"), *added(own, "LD_LIBRARY_PATH")]


def added(own: dict[str, str], name: str) -> list[str]:
    ours = os.environ.get(name, "").split(os.pathsep) if name == "PATH" else []
    theirs = own.get(name, "").split(os.pathsep)
    return [entry for entry in theirs if os.path.isabs(entry) and entry not in ours]
