"""An assignment as it travels to Gradescope.

It goes ready-made, because the course's config may name headers, plug-ins and folders that exist
only on the instructor's machine.
"""

import json
from pathlib import Path

import nbformat
from traitlets.config import Config

from grader.assignment.blueprint import Blueprint
from grader.assignment.form import Form
from grader.course import Course
from grader.errors import GraderError

FOLDER = "course"
_FORMAT = 1
_VERSIONS = ("master", "graded", "release")


def assignment_files(course: Course, blueprint: Blueprint, visibility: str) -> dict[str, bytes]:
    settings: dict[str, object] = dict(course.settings.trait_values(config=True), readable=[])
    editable = course.config.Autograde.get("exclude_overwriting", {}).get(blueprint.name, [])
    manifest = {
        "format": _FORMAT,
        "name": blueprint.name,
        "visibility": visibility,
        "keys": {name: [q.key for q in f.questions] for name, f in blueprint.notebooks.items()},
        "files": list(blueprint.files),
        "config": {
            "Grader": settings,
            "CourseDirectory": {"ignore": course.directory.ignore},
            "Autograde": {"exclude_overwriting": {blueprint.name: list(editable)}},
        },
    }
    files = {f"files/{name}": content for name, content in blueprint.files.items()}
    for name, form in blueprint.notebooks.items():
        for version in _VERSIONS:
            files[f"{version}/{name}.ipynb"] = json.dumps(getattr(form, version)).encode()
    return files | {"assignment.json": json.dumps(manifest, indent=2).encode()}


def load_assignment(folder: Path) -> tuple[Course, Blueprint, str]:
    """The course, the assignment and the visibility that `assignment_files` was given."""
    manifest = json.loads((folder / "assignment.json").read_bytes())
    if manifest["format"] != _FORMAT:
        raise GraderError(f"{folder} is from another version: run `grader gradescope` again.")
    forms = {}
    for name, keys in manifest["keys"].items():
        paths = (folder / version / f"{name}.ipynb" for version in _VERSIONS)
        forms[name] = Form(name, *(nbformat.from_dict(json.loads(p.read_bytes())) for p in paths))
        for question, key in zip(forms[name].questions, keys, strict=True):
            question.key = key
    files = {name: (folder / "files" / name).read_bytes() for name in manifest["files"]}
    config = Config(manifest["config"])
    config.CourseDirectory.root = str(folder)
    return Course(config), Blueprint(manifest["name"], forms, files), manifest["visibility"]
