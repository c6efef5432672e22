"""Which parts of the file system a submission may read."""

import os
import sys
import tempfile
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


def make_view(
    hidden: Iterable[str] = (),
    readable: Iterable[str] = (),
    secrets: Iterable[str] = (),
    prefixes: Iterable[str] = (),
) -> View:
    """The system's programs, this Python and what is installed in `prefixes`.

    A readable path may lie inside a `hidden` folder. Nothing inside one of `secrets` is shown.
    """
    prefixes = {sys.prefix, sys.base_prefix, *prefixes}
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
    hidden.append(tempfile.gettempdir())  # other runs have their folders there
    # A path that goes through a link is needed under both of its names.
    names = {
        name for path in wanted for name in (Path(os.path.abspath(path)), Path(path).resolve())
    }
    return _arranged(names, _resolved(hidden), _resolved(secrets))


def _resolved(paths: Iterable[str]) -> set[Path]:
    return {Path(os.path.realpath(path)) for path in paths}


def _arranged(names: set[Path], hidden: set[Path], secrets: set[Path]) -> View:
    closed = hidden | secrets
    places = {name: name.resolve() for name in names if name.exists()}
    places = {n: p for n, p in places.items() if p not in closed and secrets.isdisjoint(p.parents)}
    shown = set(places)
    names_of: dict[Path, list[Path]] = {}
    for name, place in places.items():
        names_of.setdefault(place, []).append(name)

    def seen_as(path: Path) -> list[Path]:
        above = (folder for folder in (path, *path.parents) if folder in names_of)
        return [name / path.relative_to(folder) for folder in above for name in names_of[folder]]

    # A secret that comes later, such as a gradebook's journal, cannot be covered now. So its
    # folder is covered instead, and what that holds today is shown entry by entry.
    missing = (secret for secret in secrets if not os.path.exists(secret))
    for folder in sorted({next(filter(os.path.exists, path.parents)) for path in missing}):
        if _nearest((folder, *folder.parents), closed | set(names_of)) in names_of:
            entries = [e for e in folder.iterdir() if e not in closed and not e.is_symlink()]
            shown -= set(seen_as(folder))
            shown |= {name for entry in entries for name in seen_as(entry)}
            hidden = hidden | {folder}
    covered = {name for path in hidden | secrets for name in seen_as(path) if os.path.exists(name)}
    both = shown | covered
    return View(
        tuple(sorted(name for name in shown if _nearest(name.parents, both) not in shown)),
        tuple(sorted(name for name in covered if _nearest(name.parents, both) in shown)),
    )


def _nearest(folders: Iterable[Path], among: set[Path]) -> Path | None:
    return next((folder for folder in folders if folder in among), None)
