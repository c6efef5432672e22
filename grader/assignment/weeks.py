"""Which of the kit's weeks a notebook reaches: bundles and kernels leave the others out."""

import re
from collections.abc import Iterable

from grader.kit.aliases import MOVED

_WEEKS = "grader/kit/weeks/"
# Helpers of an earlier release that hold an answer. They go only to notebooks that name one.
_SUPERSEDED = "superseded"
_IMPORTED = re.compile(r"from grader\.kit(\.weeks)? import \(?([\w\s,]+)")


def needed(kit: dict[str, bytes], others: Iterable[bytes]) -> dict[str, bytes]:
    """The kit's files, by their paths in the bundle, less the weeks that `others` never reach."""
    text = "\n".join(content.decode(errors="ignore") for content in others).replace("\\n", "\n")
    old_names = (old.partition(":")[2] for old, new in MOVED.items() if _SUPERSEDED in new)
    if not any(re.search(rf"(\.|import .*\b){name}\b", text) for name in old_names if name):
        kit = {path: content for path, content in kit.items() if _SUPERSEDED not in path}
    reached, waiting = {"", "__init__"}, named_weeks(text)
    while new := waiting - reached:
        reached |= new
        sources = (code for path, code in kit.items() if _week_of(path) in new)
        waiting = named_weeks(b"\n".join(sources).decode(errors="ignore"))
    return {path: content for path, content in kit.items() if _week_of(path) in reached}


def _week_of(path: str) -> str:
    return re.split(r"[/.]", path.removeprefix(_WEEKS))[0] if path.startswith(_WEEKS) else ""


def named_weeks(text: str) -> set[str]:
    kit = "|".join(["kit", *re.findall(r"\bkit as (\w+)", text)])
    names = re.findall(rf"\b(?:{kit})\.((?:weeks\.)?\w+)", text)
    for inside, imported in _IMPORTED.findall(text):
        names += [f"{inside}.{name}".lstrip(".") for name in re.findall(r"\w+", imported)]
    homes = (MOVED.get(f"kit.{name}", f"kit.{name}").split(".") for name in names)
    return {home[2] for home in homes if home[1] == "weeks" and home[2:]}
