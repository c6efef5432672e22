"""The build hook: puts the course, and what a plain `import mxnet` needs, inside the wheel."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ["notebooks", "source", "answers", "release"]
COURSE += ["nbgrader_config.py", "requirements.txt", "LICENSE"]


class ExtraFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Copies, since hatch leaves a file that is forced elsewhere out of its package.
        self._copies = tempfile.TemporaryDirectory()
        for path in Path(self.root, "grader/kit").glob("mxnet_support.*"):
            copy = shutil.copy(path, self._copies.name)
            build_data["force_include"][copy] = f"_gluon_course_mxnet{path.suffix}"
        if version == "editable":  # reads the checkout; a copy would go stale
            return
        for name in COURSE:
            top = Path(self.root, name)
            for path in [top, *top.rglob("*")]:
                relative = path.relative_to(self.root)
                if path.is_file() and not any(p.startswith((".", "__")) for p in relative.parts):
                    build_data["force_include"][str(path)] = f"grader/_course/{relative.as_posix()}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._copies.cleanup()
