"""Runs as text in the Python to be described, so it needs nothing but the standard library."""

import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

SITES = ("site-packages", "dist-packages")


def describe() -> dict[str, Any]:
    here = os.getcwd()  # an empty folder, which stands for the student's
    path = [e for e in sys.path if e and not Path(os.path.abspath(e)).is_relative_to(here)]
    folders = [Path(entry) for entry in path if os.path.isdir(entry)]
    infos = [info for folder in folders for info in folder.glob("*-info")]
    standard = Path(os.__file__).parent
    loose: dict[str, str] = {}
    editable = {name: place for info in infos for name, place in _editable_modules(info).items()}
    for folder in folders:
        if folder.name in SITES:
            links = (entry for entry in os.scandir(folder) if entry.is_symlink())
            editable |= {_name(e.name): e.path for e in links if _name(e.name) and _leaves(e)}
        elif not folder.is_relative_to(standard):
            entries = sorted(folder.iterdir()) if os.access(folder, os.R_OK) else []
            loose = {_name(e.name): str(e) for e in entries if _is_module(e)} | loose
    return {
        "prefix": sys.prefix,
        "no_user_site": sys.flags.no_user_site,
        "variables": dict(os.environ),
        "path": path,
        "packages": sorted({info.stem for info in infos}),
        "editable": editable,
        "loose": loose,
        "has_ipython": importlib.util.find_spec("IPython") is not None,
    }


def _name(filename: str) -> str:
    name = filename.partition(".")[0]
    return name if name.isidentifier() and not name.startswith("__") else ""


def _is_module(entry: Path) -> bool:
    is_folder = os.path.isdir(entry) and "." not in entry.name
    return bool(_name(entry.name)) and (is_folder or entry.suffix in (".py", ".so"))


def _leaves(link: "os.DirEntry[str]") -> bool:
    """A link to a project's folder, and not into a store of installed packages."""
    return _is_module(Path(link)) and not set(SITES) & set(Path(link).resolve().parts)


def _editable_modules(info: Path) -> dict[str, str]:
    origin, listed = info / "direct_url.json", info / "top_level.txt"
    if not origin.is_file():
        return {}
    if not json.loads(origin.read_bytes()).get("dir_info", {}).get("editable"):
        return {}
    names = listed.read_text().split() if listed.is_file() else [info.name.partition("-")[0]]
    places = {}
    for name in filter(str.isidentifier, names):
        spec = None if name in sys.modules else importlib.util.find_spec(name)
        for place in (spec.submodule_search_locations or [spec.origin or ""]) if spec else []:
            if os.path.exists(place):
                places[name] = place
    return places
