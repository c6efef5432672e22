"""Which parts of the file system a submission may read."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grader.installed import PACKAGE, installed_course

SYSTEM = [
    "/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64",
    "/usr/libexec", "/usr/share", "/usr/local/bin", "/usr/local/lib", "/etc/alternatives",
    "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types",
    "/sys/devices/system/cpu",
]  # fmt: skip
DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"]
PYTHON_PARTS = ["bin", "lib", "lib64", "pyvenv.cfg"]
ENVIRONMENT_SIGNS = ["conda-meta", "pyvenv.cfg"]
# Not of a prefix such as /usr/local, where these hold much else.
ENVIRONMENT_PARTS = ["share", "libexec", "include", "fonts", "ssl", "nltk_data", "etc/fonts"]


@dataclass(frozen=True)
class View:
    """Of the paths above a file, the longest decides. Nothing else is there."""

    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]  # only those inside a readable path


def make_view(hidden: Iterable[str] = (), readable: Iterable[str] = ()) -> View:
    """The system's programs and this Python, without the course that came with the package."""
    prefixes = {sys.prefix, sys.base_prefix}
    environments = [p for p in prefixes if any(Path(p, f).exists() for f in ENVIRONMENT_SIGNS)]
    sites = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    wanted = [
        *SYSTEM,
        *(os.path.join(prefix, part) for prefix in prefixes for part in PYTHON_PARTS),
        *(os.path.join(prefix, part) for prefix in environments for part in ENVIRONMENT_PARTS),
        *sites,
        *(e.path for s in filter(os.path.isdir, sites) for e in os.scandir(s) if e.is_symlink()),
        *(entry for entry in sys.path if os.path.isfile(entry)),  # a zip file or an egg
        str(PACKAGE),
        *readable,
    ]
    # Another copy of this package has the masters too, and other kernelspecs may hold secrets.
    hidden = [*hidden, str(installed_course()), *(f"{site}/grader/_course" for site in sites)]
    hidden += [f"{p}/share/{name}" for p in environments for name in ("jupyter", "nbgrader")]
    secret = {Path(path).resolve() for path in hidden}
    # A path that goes through a link is needed under both of its names.
    names = {
        name for path in wanted for name in (Path(os.path.abspath(path)), Path(path).resolve())
    }
    shown = {name for name in names if name.exists() and name.resolve() not in secret}
    covered = {
        name / path.relative_to(name.resolve())
        for name in shown
        for path in secret
        if path.is_relative_to(name.resolve()) and path.exists()
    }

    def is_implied(name: Path) -> bool:
        above = next((parent for parent in name.parents if parent in shown | covered), None)
        return above in shown

    return View(tuple(sorted(n for n in shown if not is_implied(n))), tuple(sorted(covered)))
