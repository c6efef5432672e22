"""The layout stays one that a reader can take in."""

import ast
from collections import Counter

from grader.installed import PACKAGE

MODULES = [path for path in PACKAGE.rglob("*.py") if "_course" not in path.parts]


def test_no_folder_has_more_than_14_modules():
    assert Counter(path.parent for path in MODULES).most_common(1)[0][1] <= 14


def test_no_two_public_classes_share_a_name():
    nodes = (node for path in MODULES for node in ast.parse(path.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
