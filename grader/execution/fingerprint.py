"""A digest of the software that decides a mark."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterable

from grader.installed import PACKAGE


def code_digest(parts: Iterable[str]) -> str:
    digest = hashlib.sha256(sys.version.split()[0].rpartition(".")[0].encode())
    for part in parts:
        for path in [PACKAGE / part, *[PACKAGE / part, *sorted((PACKAGE / part).rglob("*"))]]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()


@functools.cache
def installed_packages() -> tuple[str, ...]:
    """Names with versions, such as 'mxnet-1.9.1'."""
    folders = [entry for entry in sys.path if os.path.isdir(entry)]
    names = {name for folder in folders for name in os.listdir(folder)}
    return tuple(sorted(n.removesuffix(".dist-info") for n in names if n.endswith(".dist-info")))
