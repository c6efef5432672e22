"""What a kernelspec's command needs of the machine in order to run."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jupyter_client.kernelspec import KernelSpec

from grader.execution.interpreter import discovery, launching
from grader.execution.interpreter.description import SITES
from grader.execution.interpreter.python import Launcher
from grader.execution.job import ExecutionError

# Variables by which a kernelspec says where a language's programs and libraries lie.
_NAMES_FOLDERS = re.compile(r"\w*PATH|R_LIBS\w*|(R|JAVA)_HOME|JULIA_PROJECT")
# What the system's compilers and interpreters keep apart from their programs.
_SYSTEM = ("usr/include", "usr/local/include", "etc/R", "etc/java*", "etc/octave*", "etc/hosts")
_CONTAINERS = ("docker", "podman", "singularity", "apptainer", "ssh")


@dataclass(frozen=True)
class KernelProgram:
    name: str
    argv: tuple[str, ...]  # with {connection_file} still to be filled in
    variables: dict[str, str]
    prefixes: tuple[str, ...]  # such as a conda environment's folder
    readable: tuple[str, ...]


def find_program(name: str, spec: KernelSpec, is_python: bool) -> KernelProgram:
    discovery.require_local(spec)
    launcher = discovery.launcher_of(name, spec)
    own = discovery.given_variables(launcher)
    argv = _command(launcher, own)
    prefixes, readable = [], [str(path) for each in _SYSTEM for path in Path("/").glob(each)]
    if is_python:
        found = discovery.ask_python(launcher)
        own, prefixes = found["variables"], [found["prefix"], found["base_prefix"]]
        sites = [entry for entry in found["path"] if entry.endswith(SITES)]
        readable += sites
        if discovery.is_wrapped(launcher):  # `conda run` needs far more than what it starts
            argv = [found["executable"], *Launcher().argv[1:]]
        # Python looks for the user's packages under HOME, which is another in the sandbox.
        if theirs := [site for site in sites if site.startswith(str(Path.home() / ".local/lib"))]:
            own.setdefault("PYTHONUSERBASE", str(Path(theirs[0]).parents[2]))
    programs = list(_programs_behind(Path(argv[0])))
    prefixes += [str(prefix) for program in programs for prefix in _prefix_of(program)]
    readable += [*map(str, programs), *(a for a in argv if os.path.isabs(a) and os.path.isfile(a))]
    if any(spec.resource_dir in argument for argument in argv):
        readable.append(spec.resource_dir)
    for variable in filter(_NAMES_FOLDERS.fullmatch, own):
        readable += launching.added(own, variable)
    variables = launching.kernel_variables(argv[0], own)
    return KernelProgram(name, tuple(argv), variables, tuple(prefixes), tuple(readable))


def _command(launcher: Launcher, own: dict[str, str]) -> list[str]:
    """As Jupyter fills it in, and with the program's whole path."""
    argv = [
        os.path.expanduser(
            part.replace("{prefix}", sys.prefix).replace("{resource_dir}", launcher.resource_dir)
        )
        for part in launcher.argv or ("",)
    ]
    if Path(argv[0]).name in _CONTAINERS:
        raise discovery.RunsElsewhere(f"is started by {Path(argv[0]).name}")
    if argv[0] in ("python", "python3", "python{}.{}".format(*sys.version_info)):
        argv[0] = sys.executable
    if not (program := shutil.which(argv[0], path=own.get("PATH"))):
        raise ExecutionError(f"there is no program {argv[0]!r}")
    return [os.path.abspath(program), *argv[1:]]


def _programs_behind(program: Path) -> Iterator[Path]:
    """The program, each link on the way to it, and the interpreter that a script names."""
    yield program
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))
        yield program
    if not os.access(program, os.R_OK):
        return
    with program.open("rb") as file:
        named = re.match(rb"#! *(/\S+)", file.read(256))
    interpreter = Path(os.fsdecode(named[1])) if named else program
    if interpreter.is_file() and not interpreter.samefile(program):
        yield from _programs_behind(interpreter)


def _prefix_of(program: Path) -> Iterator[Path]:
    """~/bin is no installation: it holds the instructor's own scripts."""
    prefix = program.parent.parent
    if program.parent.name == "bin" and not Path.home().is_relative_to(prefix):
        yield prefix
