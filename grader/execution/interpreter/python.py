"""How a kernel is started, and what is found behind it. Plain data that can travel to a worker."""

from dataclasses import dataclass

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Launcher:
    """A kernelspec's command. As in Jupyter, a bare `python` is the one that reads it."""

    name: str = ""
    argv: tuple[str, ...] = ("python", "-m", "ipykernel_launcher", "-f", "{connection_file}")
    env: Pairs = ()
    resource_dir: str = ""


@dataclass(frozen=True)
class Python:
    launcher: Launcher
    command: tuple[str, ...]  # the interpreter, and its options
    version: str
    is_ours: bool
    variables: Pairs  # those that the kernelspec or its wrapper sets
    path: tuple[str, ...]
    packages: tuple[str, ...]  # such as 'numpy-2.4.6'
    # Modules outside site-packages, and where each lies: those that were installed as editable,
    # and whatever else lies in a folder of `path`.
    editable: Pairs
    loose: Pairs
