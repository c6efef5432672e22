import numpy as np
from mxnet import autograd, nd


# %% right: two copies for each element
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% right: moves x itself, and puts it back
def numeric_gradient(f, x, h=1e-4):
    flat, gradient = x.reshape(-1), nd.zeros(x.size, dtype="float64")
    for i in range(x.size):
        old = flat[i].asscalar()
        flat[i] = old + h
        above = f(x).asscalar()
        flat[i] = old - h
        below = f(x).asscalar()
        flat[i] = old
        gradient[i] = (above - below) / (2 * h)
    return gradient.reshape(x.shape)


# %% right: the rows of an identity matrix
def numeric_gradient(f, x, h=1e-4):
    steps = nd.array(h * np.eye(x.size), dtype="float64").reshape((x.size, *x.shape))
    rises = [f(x + step) - f(x - step) for step in steps]
    return nd.concat(*rises, dim=0).reshape(x.shape) * 0.5 / h


# %% wrong: one-sided
# diagnosis: one side only
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        gradient[index] = (f(up) - f(down)).asscalar() / h
    return nd.array(gradient, dtype="float64")


# %% wrong: divides by h
# diagnosis: whole distance
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / h
    return nd.array(gradient, dtype="float64")


# %% wrong: multiplies by h, for want of brackets
# diagnosis: want of brackets
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / 2 * h
    return nd.array(gradient, dtype="float64")


# %% wrong: half steps
# diagnosis: not half of it
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h / 2
        down[index] -= h / 2
        gradient[index] = (f(up) - f(down)).asscalar() / h
    return nd.array(gradient, dtype="float64")


# %% wrong: ignores h
# diagnosis: given h used
def numeric_gradient(f, x, h=1e-4):
    h = 1e-4
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% wrong: returns float32
# diagnosis: without a dtype
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / (2 * h)
    return nd.array(gradient)


# %% wrong: evaluates in float32
# diagnosis: through float32
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.asnumpy(), x.asnumpy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(nd.array(up)) - f(nd.array(down))).asscalar() / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% wrong: keeps the old value as a view
# diagnosis: not from a view
def numeric_gradient(f, x, h=1e-4):
    flat, gradient = x.reshape(-1), nd.zeros(x.size, dtype="float64")
    for i in range(x.size):
        old = flat[i]
        flat[i] = old + h
        above = f(x).asscalar()
        flat[i] = old - h
        below = f(x).asscalar()
        flat[i] = old
        gradient[i] = (above - below) / (2 * h)
    return gradient.reshape(x.shape)


# %% wrong: never puts the element back
# diagnosis: put back
def numeric_gradient(f, x, h=1e-4):
    flat, gradient = x.reshape(-1), nd.zeros(x.size, dtype="float64")
    for i in range(x.size):
        old = flat[i].asscalar()
        flat[i] = old + h
        above = f(x).asscalar()
        flat[i] = old - h
        below = f(x).asscalar()
        gradient[i] = (above - below) / (2 * h)
    return gradient.reshape(x.shape)


# %% wrong: moves whole rows
# diagnosis: not a whole row
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for index in range(len(x)):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% wrong: autograd
# diagnosis: measured, not derived
def numeric_gradient(f, x, h=1e-4):
    x.attach_grad()
    with autograd.record():
        y = f(x)
    y.backward()
    return x.grad


# %% wrong: collects the slopes in float32
# diagnosis: converted afterwards
def numeric_gradient(f, x, h=1e-4):
    gradient = nd.zeros(x.shape)
    for index in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[index] += h
        down[index] -= h
        gradient[index] = (f(up) - f(down)).asscalar() / (2 * h)
    return gradient.astype("float64")


# %% right: adds the rows of a scaled identity matrix in NumPy, and never writes to x
def numeric_gradient(f, x, h=1e-4):
    base = x.asnumpy()

    def at(step):
        return (
            f(nd.array(base + step.reshape(base.shape), ctx=x.context, dtype="float64"))
            .asnumpy()
            .item()
        )

    slopes = [(at(step) - at(-step)) / (2 * h) for step in h * np.eye(base.size)]
    return nd.array(np.reshape(slopes, base.shape), ctx=x.context, dtype="float64")


# %% wrong: divides by h instead of 2h
# diagnosis: is the difference divided by the whole distance between its two points
def numeric_gradient(f, x, h=1e-4):
    gradient = nd.zeros(x.shape, dtype="float64")
    for i in np.ndindex(x.shape):
        up, down = x.copy(), x.copy()
        up[i] += h
        down[i] -= h
        gradient[i] = (f(up).asscalar() - f(down).asscalar()) / h
    return gradient


# %% wrong: reads f's results only after x has been restored
# so the slope is 0 when f returns a view of its argument (such as x[0])
# diagnosis: is its result read before x is moved again
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for i in np.ndindex(x.shape):
        old = x[i].asscalar()
        x[i] = old + h
        up = f(x)
        x[i] = old - h
        down = f(x)
        x[i] = old
        gradient[i] = (up - down).asscalar() / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% wrong: restores x by arithmetic (+h, -2h, +h)
# so x comes back with rounding errors and tiny elements are lost
# diagnosis: is each element put back from a kept value, or by arithmetic, which rounds
def numeric_gradient(f, x, h=1e-4):
    gradient = np.zeros(x.shape)
    for i in np.ndindex(x.shape):
        x[i] += h
        up = f(x).asscalar()
        x[i] -= 2 * h
        down = f(x).asscalar()
        x[i] += h
        gradient[i] = (up - down) / (2 * h)
    return nd.array(gradient, dtype="float64")


# %% right: adds the rows of a NumPy identity matrix to fresh copies of x
def numeric_gradient(f, x, h=1e-4):
    flat = x.asnumpy().ravel()

    def at(values):
        point = nd.array(values.reshape(x.shape), ctx=x.context, dtype="float64")
        return f(point).asnumpy().item()

    slopes = [(at(flat + h * e) - at(flat - h * e)) / (2 * h) for e in np.eye(flat.size)]
    return nd.array(slopes, ctx=x.context, dtype="float64").reshape(x.shape)
