"""Draws this course's held-out clothes from the pool. Grading runs it, outside the sandbox.

Any images and labels may take the pool's place: a gzipped IDX file, and one label to a line.
"""

import gzip
import struct

import numpy as np

from grader.kit import idx

COUNT = 4000
MOST_SHIFT = 0.3  # of a pixel
MOST_GAIN = 0.1  # for the whole image, and as much again for parts of it
MOST_NOISE = 3  # grey levels, of 255


def draw(rng, inputs, key):
    pool, labels = idx.parse(gzip.decompress(inputs.read())), np.array(key)
    if len(pool) != len(labels):
        raise ValueError(f"the pool has {len(pool)} images and {len(labels)} labels")
    rows = choose(rng, labels)
    images = change(rng, pool[rows].reshape(-1, 28, 28))
    header = struct.pack(">4I", 0x803, *images.shape)
    return gzip.compress(header + images.tobytes(), 1, mtime=0), labels[rows]


def choose(rng, labels):
    """One image from each run of neighbours in a class, in a random order.

    The pool's neighbours are equally hard. A free choice would make one course's set harder than
    another's, and bring the steps within reach of luck.
    """
    count = min(COUNT, len(labels))
    edges = np.arange(count + 1) * len(labels) // count
    places = edges[:-1] + (rng.random(count) * np.diff(edges)).astype(int)
    return np.argsort(labels, kind="stable")[places][np.argsort(rng.random(count))]


def change(rng, images):
    """Move, light and speckle each image a little, so that no checksum or rank finds it again."""

    def within(most, *shape):
        return most * (2 * rng.random((len(images), *shape)) - 1)

    pixels = images.astype(float)
    for axis in (1, 2):  # along the slope, since interpolating would blur the cloth
        pixels += within(MOST_SHIFT, 1, 1) * np.gradient(pixels, axis=axis)
    spread = np.maximum(0, 1 - abs(np.linspace(0, 3, 28)[:, None] - np.arange(4)))
    pixels *= 1 + within(MOST_GAIN, 1, 1) + spread @ within(MOST_GAIN, 4, 4) @ spread.T
    # The background stays black: a network that standardises each pixel would magnify noise there.
    pixels += within(MOST_NOISE, 28, 28) * (images > 0)
    return np.clip(np.rint(pixels), 0, 255).astype(np.uint8)
