"""What the audit cannot show: the visible hints of "find the bugs", and the old messages."""

import re
from pathlib import Path

import nbformat
import pytest
from mxnet import nd

from grader import kit

RELEASE = Path(__file__).parents[3] / "release/05-devices/05-devices.ipynb"


def test_the_visible_checks_catch_each_planted_bug_and_name_none():
    cells = nbformat.read(RELEASE, 4).cells
    named = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell.source for cell in cells}
    (planted,) = re.findall(r"```python\n(.*?)```", "".join(c.source for c in cells), re.S)
    notebook = {"__name__": "__main__"}
    exec("from mxnet import autograd, gluon\nfrom grader import kit\n" + planted, notebook)
    exec("from grader.kit.weeks import devices as week", notebook)
    for test in ("weights", "reports", "interval"):
        source = named[f"train_epoch-{test}"]
        with pytest.raises((AssertionError, ZeroDivisionError)) as caught:
            exec(source, notebook)
        assert not re.search("share|divided|first device|interval|fifth", f"{caught.value}{source}")


def test_the_first_releases_messages_are_still_text():
    contexts = kit.devices.cpus(0, 1)
    split = kit.shares.Split(nd.arange(3), contexts)
    right = [nd.array([0, 1], contexts[0]), nd.array([2], contexts[1])]
    assert split.wrong(right, [2, 1]) == ""
    assert split.wrong(right[:1], [2, 1]).startswith("the parts have [2] rows, expected [2, 1]: ")
