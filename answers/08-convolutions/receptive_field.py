import math

import numpy as np


# %% right: backwards
def receptive_field(layers):
    width = 1
    for kernel, stride in reversed(layers):
        width = (width - 1) * stride + kernel
    return width


# %% right: in NumPy
def receptive_field(layers):
    kernels, strides = np.array(layers).T
    return 1 + (kernels - 1) @ np.cumprod([1, *strides[:-1]])


# %% right: follows the wires
def receptive_field(layers):
    seen = {0}
    for kernel, stride in layers[::-1]:
        seen = {place * stride + step for place in seen for step in range(kernel)}
    return max(seen) + 1


# %% wrong: adds the kernels
# diagnosis: added whole
def receptive_field(layers):
    return sum(kernel for kernel, _ in layers)


# %% wrong: multiplies the kernels
# diagnosis: multiplied
def receptive_field(layers):
    return math.prod(kernel for kernel, _ in layers)


# %% wrong: no strides
# diagnosis: pixels apart
def receptive_field(layers):
    return 1 + sum(kernel - 1 for kernel, _ in layers)


# %% wrong: a layer's own stride counts
# diagnosis: pixels apart
def receptive_field(layers):
    kernels, strides = np.array(layers).T
    return 1 + (kernels - 1) @ np.cumprod(strides)


# %% wrong: only the stride just before
# diagnosis: pixels apart
def receptive_field(layers):
    kernels, strides = np.array(layers).T
    return 1 + (kernels - 1) @ [1, *strides[:-1]]


# %% wrong: starts from 0
# diagnosis: how many pixels does each
def receptive_field(layers):
    kernels, strides = np.array(layers).T
    return (kernels - 1) @ np.cumprod([1, *strides[:-1]])


# %% wrong: reverses the caller's list
# diagnosis: untouched
def receptive_field(layers):
    layers.reverse()
    width = 1
    for kernel, stride in layers:
        width = (width - 1) * stride + kernel
    return width
