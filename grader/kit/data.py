"""The course's images: the digits and clothes shipped with the kit, and the full sets once fetched.

Nothing here uses the network, and only `use_shipped_mnist` imports MXNet.
"""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from grader.kit import idx
from grader.kit.idx import DataError

Split = tuple[np.ndarray, np.ndarray]

GARMENTS = (
    "T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot",
)  # fmt: skip

_CLOTHES_FOLDER = Path(__file__).with_name("fashion")
_SHIPPED_FOLDER = Path(__file__).with_name("mnist")
_FETCH = "run `python -m grader.kit.download {}`"


def digits(train: bool = True) -> Split:
    """The 4,000 training or 1,000 held-out digits: uint8 NHWC images and int32 labels.

    The arrays are shared and read-only. Each hundred holds ten of every digit.
    """
    return _cached(bool(train))


def clothes(train: bool = True) -> Split:
    """The project's 5,000 training or 2,000 validation images, in the form that `digits` has.

    `GARMENTS` names the labels.
    """
    return _cached_clothes(bool(train))


def preload() -> None:
    """Read the digits now, so that processes forked from this one share them."""
    digits(True)
    digits(False)


def verify() -> None:
    """Raise DataError unless the shipped files are on disk and intact."""
    for train in (True, False):
        _read_shipped(train)
        _read_clothes(train)


def full(name: str = "mnist", train: bool = True) -> Split:
    """Like `digits`, but all of "mnist" or "fashion-mnist" if fetched. It says when it is not."""
    if is_fetched(name):
        return _read_full(name, train)
    print(f"Using the shipped digits. For the whole of {name}, {_FETCH.format(name)}.")
    return digits(train)


def is_fetched(name: str) -> bool:
    """Whether a full set is here. Never while grading: no mark may depend on the machine."""
    present = all((folder(name) / file.name).exists() for file in idx.full_files(name))
    return present and not os.environ.get("NBGRADER_EXECUTION")


def folder(name: str) -> Path:
    """Where a full set is kept: the place that Gluon itself would choose."""
    return Path(os.environ.get("MXNET_HOME") or "~/.mxnet").expanduser() / "datasets" / name


def use_shipped_mnist() -> None:
    """Make Gluon's MNIST serve the shipped digits, and its FashionMNIST the fetched set.

    The classes are changed in place, so it does not matter how or when they were imported.
    """
    from mxnet.gluon.data import vision

    _serve(vision.MNIST, digits)
    _serve(vision.FashionMNIST, _served_fashion)


def _serve(dataset_class: Any, read: Callable[[bool], Split]) -> None:
    import mxnet as mx

    def initialise(self: Any, root: Any = None, train: bool = True, transform: Any = None) -> None:
        self._root, self._train, self._transform = root, train, transform
        self._get_data()

    def get_data(self: Any) -> None:
        images, labels = read(bool(self._train))
        if mx.util.is_np_array():
            self._data = mx.np.array(images, dtype=images.dtype)
            self._label = mx.np.array(labels, dtype=labels.dtype)
        else:
            self._data = mx.nd.array(images, dtype=images.dtype)
            self._label = labels.copy()

    initialise.__qualname__ = f"{dataset_class.__name__}.__init__"  # shown for a wrong argument
    dataset_class.__init__ = initialise
    dataset_class._get_data = get_data


def _served_fashion(train: bool) -> Split:
    name = "fashion-mnist"
    if not is_fetched(name):
        raise DataError(
            f"The whole of Fashion-MNIST is not shipped, and no graded answer may use it: use "
            f"MNIST or the project's `kit.data.clothes()`, or to explore it {_FETCH.format(name)}."
        )
    return _read_full(name, train)


def _read_full(name: str, train: bool) -> Split:
    return idx.read_split(idx.full_files(name), folder(name), train, _FETCH.format(name))


def _read_shipped(train: bool) -> Split:
    return idx.read_split(idx.SHIPPED, _SHIPPED_FOLDER, train, "install the course again")


def _read_clothes(train: bool) -> Split:
    return idx.read_split(idx.CLOTHES, _CLOTHES_FOLDER, train, "install the course again")


_cached = functools.cache(_read_shipped)
_cached_clothes = functools.cache(_read_clothes)
