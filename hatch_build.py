"""Build hooks: take the pins from requirements.txt, and put the course inside the wheel."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

COURSE = ["notebooks", "source", "answers", "release"]
COURSE += ["nbgrader_config.py", "requirements.txt", "LICENSE"]


class Pins(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        lines = Path(self.root, "requirements.txt").read_text().splitlines()
        metadata["dependencies"] = [line for line in lines if line and not line.startswith("#")]


class CourseFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # reads the checkout; a copy would go stale
            return
        for name in COURSE:
            top = Path(self.root, name)
            for path in [top, *top.rglob("*")]:
                relative = path.relative_to(self.root)
                if path.is_file() and not any(p.startswith((".", "__")) for p in relative.parts):
                    build_data["force_include"][str(path)] = f"grader/_course/{relative.as_posix()}"
