"""MNIST's file format (IDX), and the checksums of the files that the course knows."""

import gzip
import hashlib
import io
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# Above the largest known file (47 MB), so that a wrong one cannot fill the memory.
_MOST_BYTES = 50_000_000


class DataError(Exception):
    """A data file is missing or damaged. The message is one line, with the remedy."""


@dataclass(frozen=True)
class File:
    """The checksum is of the unpacked content, as mirrors and browsers repack these files."""

    name: str
    md5: str

    def content(self, path: Path) -> bytes | None:
        """The unpacked bytes at `path`, gzipped or not, or None if they are not this file's."""
        try:
            with path.open("rb") as stream:
                content = stream.read(_MOST_BYTES)
            if content.startswith(b"\x1f\x8b"):
                content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES)
        except (OSError, EOFError, zlib.error):
            return None
        intact = hashlib.md5(content, usedforsecurity=False).hexdigest() == self.md5
        return content if intact else None

    def read(self, folder: Path, remedy: str) -> np.ndarray:
        path = folder / self.name
        content = self.content(path)
        if content is None:
            fault = "damaged or unreadable" if path.exists() else "missing"
            raise DataError(f"The data file {path} is {fault}: {remedy}.")
        return parse(content)


def parse(content: bytes) -> np.ndarray:
    axes = content[3]
    shape = struct.unpack_from(f">{axes}I", content, 4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * axes).reshape(shape)


def _files(held_out: str, *sums: str) -> tuple[File, ...]:
    parts = ("images-idx3", "labels-idx1")
    names = [f"{split}-{part}-ubyte.gz" for split in ("train", held_out) for part in parts]
    return tuple(File(name, md5) for name, md5 in zip(names, sums, strict=True))


# Each set: training images, training labels, held-out images, held-out labels.
SHIPPED = _files(
    "held-out", "7f0b5eff1c7c03792a65f73f42d8ee83", "3d06fa095ddc49662ca5cd0d905bb833",
    "2f5e76b16be990029c2b1813c89161a1", "0f9bd30f86dfa22d4b370db38057a137",
)  # fmt: skip
CLOTHES = _files(
    "validation", "29ea5b7198ce49a7e60adf11fee15472", "72d97e8f28c8fe94be6561defcbe787d",
    "f3e57304d389388f4a750474f3069aaf", "71a81f8291d0bb92c8b3ef145bf3b7d7",
)  # fmt: skip
FULL = {
    "mnist": _files(
        "t10k",
        "6bbc9ace898e44ae57da46a324031adb",
        "a25bea736e30d166cdddb491f175f624",
        "2646ac647ad5339dbf082846283269ea",
        "27ae3e4e09519cfbb04c329615203637",
    ),
    "fashion-mnist": _files(
        "t10k",
        "f4a8712d7a061bf5bd6d2ca38dc4d50a",
        "9018921c3c673c538a1fc5bad174d6f9",
        "8181f5470baa50b63fa0f6fddb340f0a",
        "15d484375f8d13e6eb1aabb0c3f46965",
    ),
}


def full_files(name: str) -> tuple[File, ...]:
    if name not in FULL:
        raise DataError(f"There is no data set {name!r}: choose {' or '.join(FULL)}.")
    return FULL[name]


def read_split(
    files: tuple[File, ...], folder: Path, train: bool, remedy: str
) -> tuple[np.ndarray, np.ndarray]:
    """Read-only uint8 NHWC images and int32 labels."""
    images, labels = (file.read(folder, remedy) for file in (files[:2] if train else files[2:]))
    labels = labels.astype(np.int32)
    labels.flags.writeable = False
    return images[..., np.newaxis], labels
