import numpy as np
from mxnet import nd


# %% right: place by place
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% right: one weight at a time, then every so many
def correlate(image, kernel, padding=0, stride=1):
    padded = np.zeros(np.add(image.shape, 2 * padding))
    padded[padding : padding + image.shape[0], padding : padding + image.shape[1]] = image
    h, w = np.subtract(padded.shape, kernel.shape) + 1
    total = sum(k * padded[y : y + h, x : x + w] for (y, x), k in np.ndenumerate(kernel))
    return total[::stride, ::stride]


# %% right: with views
def correlate(image, kernel, padding=0, stride=1):
    views = np.lib.stride_tricks.sliding_window_view(np.pad(image, padding), kernel.shape)
    return np.einsum("ijyx,yx->ij", views[::stride, ::stride], kernel)


# %% wrong: flips the kernel
# diagnosis: kernel flipped
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel[::-1, ::-1]).sum()
    return result


# %% wrong: a mean
# diagnosis: averaged
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).mean()
    return result


# %% wrong: misses the last place
# diagnosis: count both ends
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride, (padded.shape[1] - w) // stride))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: pads with the edge
# diagnosis: padded with zeros
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding, "edge")
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: pads two sides
# diagnosis: two sides only
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, (padding, 0))
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: the window moves by one
# diagnosis: by hand
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i, j
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: square kernels only
# diagnosis: different shapes
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = len(kernel), len(kernel)
    result = np.zeros(((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1))
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: whole numbers
# diagnosis: whole numbers
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    h, w = kernel.shape
    result = np.zeros(
        ((padded.shape[0] - h) // stride + 1, (padded.shape[1] - w) // stride + 1), int
    )
    for i, j in np.ndindex(result.shape):
        y, x = i * stride, j * stride
        result[i, j] = (padded[y : y + h, x : x + w] * kernel).sum()
    return result


# %% wrong: hands it to MXNet
# diagnosis: NumPy alone
def correlate(image, kernel, padding=0, stride=1):
    options = {"kernel": kernel.shape, "pad": (padding,) * 2, "stride": (stride,) * 2}
    arrays = nd.array(image)[None, None], nd.array(kernel)[None, None]
    return nd.Convolution(*arrays, num_filter=1, no_bias=True, **options).asnumpy()[0, 0]


# %% right: adds up one shifted image for each weight, then takes every stride-th sum
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding, mode="constant")
    rows, columns = np.subtract(padded.shape, kernel.shape) + 1
    total = np.zeros((rows, columns))
    for (a, b), weight in np.ndenumerate(kernel):
        total += weight * padded[a : a + rows, b : b + columns]
    return total[::stride, ::stride]


# %% wrong: strides down only
# diagnosis: going down, but not across
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    rows = padded.shape[0] - kernel.shape[0] + 1
    columns = padded.shape[1] - kernel.shape[1] + 1
    total = np.zeros((rows, columns))
    for (i, j), weight in np.ndenumerate(kernel):
        total += weight * padded[i : i + rows, j : j + columns]
    return total[::stride]


# %% wrong: divides the first place by the stride too
# diagnosis: last place lost
def correlate(image, kernel, padding=0, stride=1):
    padded = np.pad(image, padding)
    rows = padded.shape[0] - kernel.shape[0] + 1
    columns = padded.shape[1] - kernel.shape[1] + 1
    total = np.zeros((rows, columns))
    for (i, j), weight in np.ndenumerate(kernel):
        total += weight * padded[i : i + rows, j : j + columns]
    return total[::stride, ::stride][: rows // stride, : columns // stride]
