import numpy as np
from mxnet import nd


# %% right: a product
def squared_l2(array, axis=None):
    return nd.sum(array * array, axis)


# %% right: a power, and a branch for no axis
def squared_l2(array, axis=None):
    squares = array**2
    return squares.sum() if axis is None else squares.sum(axis=axis)


# %% right: in the mx.np family
def squared_l2(array, axis=None):
    return (array.as_np_ndarray() ** 2).sum(axis=axis, keepdims=False)


# %% right: one axis at a time, from the last
def squared_l2(array, axis=None):
    axes = range(array.ndim) if axis is None else np.atleast_1d(axis) % array.ndim
    result = array.square()
    for one in sorted(axes, reverse=True):
        result = result.sum(axis=int(one))
    return result


# %% wrong: the norm, squared
# diagnosis: square root taken and then undone
def squared_l2(array, axis=None):
    return nd.sqrt((array * array).sum(axis=axis)) ** 2


# %% wrong: the built-in norm, squared
# diagnosis: inside a norm
def squared_l2(array, axis=None):
    return (array.norm() if axis is None else array.norm(axis=axis)) ** 2


# %% wrong: the norm
# diagnosis: norm itself
def squared_l2(array, axis=None):
    return (array**2).sum(axis=axis).sqrt()


# %% wrong: squares the sum
# diagnosis: sum squared
def squared_l2(array, axis=None):
    return array.sum(axis=axis) ** 2


# %% wrong: a mean
# diagnosis: mean instead of a sum
def squared_l2(array, axis=None):
    return (array**2).mean(axis=axis)


# %% wrong: ignores the axis
# diagnosis: given axis used
def squared_l2(array, axis=None):
    return (array**2).sum()


# %% wrong: takes axis 0 for no axis
# diagnosis: axis 0 mistaken for no axis
def squared_l2(array, axis=None):
    return (array**2).sum(axis=axis) if axis else (array**2).sum()


# %% wrong: through NumPy
# diagnosis: go through NumPy
def squared_l2(array, axis=None):
    return nd.array(np.atleast_1d((array.asnumpy() ** 2).sum(axis)))


# %% wrong: squeezes every axis of length 1
# diagnosis: squeezed away
def squared_l2(array, axis=None):
    return (array**2).sum(axis=axis, keepdims=True).squeeze()


# %% wrong: keeps the root from zero with a small number
# diagnosis: small number added
def squared_l2(array, axis=None):
    return nd.sqrt((array * array).sum(axis=axis) + 1e-12) ** 2


# %% right: sums the axes away one at a time, the highest first
def squared_l2(array, axis=None):
    if axis is None:
        axis = range(array.ndim)
    elif isinstance(axis, int):
        axis = [axis]
    result = array * array
    for a in sorted((a % array.ndim for a in axis), reverse=True):
        result = result.sum(axis=a)
    return result


# %% wrong: squares the sum instead of summing the squares
# diagnosis: is the sum squared, instead of each element
def squared_l2(array, axis=None):
    return nd.sum(array, axis=axis) ** 2


# %% wrong: takes the root and squares it again
# so the gradient is NaN where a whole slice is zero
# diagnosis: is a square root taken and then undone, perhaps inside a norm
def squared_l2(array, axis=None):
    norm = nd.sqrt(nd.sum(array * array, axis=axis))
    return norm**2


# %% wrong: sums a tuple's axes one by one in descending order without normalising negatives, so
# (-2, -1) reduces the wrong axes
# diagnosis: is every axis of a tuple reduced, each counted as in the input
def squared_l2(array, axis=None):
    result = nd.square(array)
    if not isinstance(axis, tuple):
        return result.sum(axis=axis)
    for a in sorted(axis, reverse=True):
        result = result.sum(axis=a)
    return result


# %% right: sums one axis at a time, from the last to the first
def squared_l2(array, axis=None):
    if axis is None:
        axis = range(array.ndim)
    elif isinstance(axis, (int, np.integer)):
        axis = [axis]
    result = array * array
    for one in sorted((int(a) % array.ndim for a in axis), reverse=True):
        result = nd.sum(result, axis=one)
    return result
