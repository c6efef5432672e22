"""pyproject.toml gives ranges, and requirements.txt one version of each on every machine."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOCK = (ROOT / "requirements.txt").read_text()
EXTRAS = [line for extra in PROJECT["optional-dependencies"].values() for line in extra]
MACHINES = ["linux x86_64", "linux aarch64", "darwin x86_64", "darwin arm64", "win32 AMD64"]


def in_force(lines, python, machine):
    system, processor = machine.split()
    where = {"python_version": python, "python_full_version": f"{python}.9"}
    where |= {"sys_platform": system, "platform_machine": processor}
    requirements = [Requirement(line) for line in lines if not line.startswith(("#", "gluon-"))]
    return [each for each in requirements if not each.marker or each.marker.evaluate(where)]


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
def test_the_lock_meets_every_range_and_has_mxnet_only_where_pip_takes_it(python):
    for machine in MACHINES:
        pins = in_force(LOCK.splitlines(), python, machine)
        locked = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
        assert len(locked) == len(pins)
        for wanted in in_force(PROJECT["dependencies"] + EXTRAS, python, machine):
            assert locked.get(wanted.name, "0") in wanted.specifier, f"{wanted}: run `make lock`"
        assert ("mxnet" in locked) == (python < "3.13" and machine.endswith("x86_64"))
        assert "mxnet" not in locked or locked["numpy"].startswith("1.")


def test_the_metadata_pins_nothing_and_the_lock_names_no_address():
    ranges = [Requirement(line) for line in PROJECT["dependencies"] + EXTRAS]
    assert [str(each) for each in ranges if "==" in str(each.specifier)] == []
    assert "://" not in LOCK
