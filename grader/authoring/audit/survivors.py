"""answers/ASSIGNMENT/survivors.toml: the mutants that meet the contract, each with its reason."""

import json
import tomllib
from pathlib import Path

from grader.authoring.answers import answers_dir
from grader.authoring.audit.mutations import Mutation
from grader.course import Course
from grader.errors import GraderError


def survivors_file(course: Course, assignment: str) -> Path:
    return answers_dir(course, assignment) / "survivors.toml"


def load_survivors(path: Path) -> dict[tuple[str, Mutation], str]:
    """The reason of each question's recorded mutants."""
    if not path.is_file():
        return {}
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise GraderError(f"{path} is not valid TOML ({error}): correct it.") from None
    try:
        reasons = {}
        for entry in document.pop("survivor", []):
            mutation = Mutation(entry["original"], entry["mutant"], entry.get("occurrence", 1))
            reasons[entry["question"], mutation] = entry.get("reason", "").strip()
        if not document:
            return reasons
    except (AttributeError, KeyError, TypeError):
        pass
    raise GraderError(
        f"{path} is not a list of survivors: give each a [[survivor]] heading, "
        "with question, original, mutant and reason as text."
    )


def survivor_entry(question: str, mutation: Mutation) -> str:
    """The entry to paste. It counts once its reason is filled in."""
    fields = {"question": question, "original": mutation.original, "mutant": mutation.mutant}
    repeat = {"occurrence": mutation.occurrence} if mutation.occurrence > 1 else {}
    entry = {**fields, **repeat, "reason": ""}
    # JSON's strings and integers are also TOML's.
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in entry.items())
    return "\n".join(["[[survivor]]", *lines])
