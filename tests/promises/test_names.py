"""The first release's (commit 3a86653) kit, commands and questions keep working.

The export fields are held by test_stored_course.py.
"""

import importlib
import json
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import grader
from grader.kit import aliases
from tests.promises import surface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.fixture(scope="module", autouse=True)
def _all_imported():
    """Importing a module of a package hides the package's own thing of that name."""
    for name, _ in surface.modules(Path(grader.__file__).parent):
        if name.rpartition(".")[2] in RELEASED["names"].get(name.rpartition(".")[0], ()):
            importlib.import_module(name)


def today(module, name):
    owner, _, member = name.partition(".")
    if not hasattr(module, owner):
        return None
    thing = getattr(module, owner)
    return surface.describe_member(thing, member) if member else surface.describe(thing)


def breaks(old, new):
    if new is None or new == "module":
        return ["is gone" if new is None else "is hidden by a module"]
    if old.startswith("(") and new.startswith("("):
        return surface.refused_calls(old, new)
    return [f"was {old}, and is {new}"] if (old == "value") != (new == "value") else []


@pytest.mark.parametrize("name", [n for n in RELEASED["names"] if n.startswith("grader.kit")])
def test_released_names_resolve_and_take_the_same_calls(name):
    module = importlib.import_module(name)
    broken = [
        f"{name}:{each} {reason}"
        for each, old in RELEASED["names"][name].items()
        for reason in breaks(old, today(module, each))
    ]
    assert not broken, "\n".join(broken)


def test_the_names_that_the_manual_gives_to_scripts_are_there():
    manual = (Path(__file__).parents[2] / "docs/development.md").read_text()
    (row,) = (line for line in manual.splitlines() if line.startswith("| Scripts |"))
    names = re.findall(r"`(grader\.[\w.]+)`", row)
    assert len(names) > 10 and all(map(pkgutil.resolve_name, names))


def test_every_alias_leads_somewhere():
    for old, new in aliases.MOVED.items():
        assert find(old) is find(new), old


def find(path):
    module, _, name = f"grader.{path}".partition(":")
    module = importlib.import_module(module)
    return getattr(module, name) if name else module


def test_old_paths_work_in_every_form_of_import_in_a_new_process():
    program = """
        import grader.kit.outline
        from grader import kit

        assert kit.idx and kit.outline is sys.modules["grader.kit.hand_in.outline"]
    """
    quick = "import sys; sys.modules['rfc3987_syntax'] = None\nif True:"
    subprocess.run([sys.executable, "-c", quick + program], check=True)


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_released_commands_take_the_same_arguments_and_flags(name):
    old, new = RELEASED["commands"][name], surface.commands()[name]
    assert len(new["arguments"]) >= len(old["arguments"])
    assert new["flags"].keys() >= old["flags"].keys()
    pairs = [*zip(old["arguments"], new["arguments"], strict=False)]
    pairs += [(traits, new["flags"][flag]) for flag, traits in old["flags"].items()]
    for was, now in pairs:
        assert now["required"] <= was["required"]
        assert now["takes"] == was["takes"] or (was["takes"], now["takes"]) == (1, -1)
        assert not now["choices"] or set() < set(was["choices"]) <= set(now["choices"])
    added = new["arguments"][len(old["arguments"]) :]
    added += [traits for flag, traits in new["flags"].items() if flag not in old["flags"]]
    assert not any(traits["required"] for traits in added)


def test_released_questions_keep_their_names():
    now = surface.questions()
    for assignment, names in RELEASED["questions"].items():
        assert set(names) <= set(now[assignment]), assignment


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("(a, b=...)", "(a, b=..., c=..., *, d=...)", None),
        ("(a, /, *, b)", "(renamed, b)", None),
        ("(a, b)", "(a, b=...)", None),
        ("(a, b)", "(b, a)", "a is gone or has moved"),
        ("(a, b)", "(a, c)", "b is gone or has moved"),
        ("(a, b=...)", "(a, *, b=...)", "b is gone or has moved"),
        ("(a, b=...)", "(a, c=..., b=...)", "b is gone or has moved"),
        ("(a)", "(a, /)", "a is gone or has moved"),
        ("(a, b=...)", "(a, b)", "b is now required"),
        ("(a)", "(a, *, b)", "b is now required"),
        ("(a, **more)", "(a)", "**more is gone"),
        ("(*all)", "(first=..., *all)", "first takes the first of *all"),
    ],
)
def test_a_changed_signature_is_noticed(old, new, reason):
    assert surface.refused_calls(old, new)[:1] == ([reason] if reason else [])
