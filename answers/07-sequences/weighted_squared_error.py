import numpy as np
from mxnet import gluon, nd


# %% right: spreads the weights by multiplying
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2) / nd.sum(weights)


# %% right: a ratio of means
def weighted_squared_error(predictions, targets, weights):
    return (nd.square(targets - predictions) * weights).mean() / weights.mean().asscalar()


# %% right: on Gluon's L2Loss
def weighted_squared_error(predictions, targets, weights):
    shares = np.broadcast_to(weights.asnumpy(), targets.shape)
    halves = gluon.loss.L2Loss()(predictions, targets, nd.array(shares / shares.mean()))
    return 2 * halves.mean()


# %% wrong: sums the weights before they are spread
# diagnosis: counted once
def weighted_squared_error(predictions, targets, weights):
    return nd.sum(weights * (predictions - targets) ** 2) / nd.sum(weights)


# %% wrong: a plain mean of the weighted errors
# diagnosis: number of elements
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2) / targets.size


# %% wrong: a mean with no mean
# diagnosis: division missing
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2)


# %% wrong: weights inside the square
# diagnosis: weights squared
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum((weights * (predictions - targets)) ** 2) / nd.sum(weights)


# %% wrong: ignores the weights
# diagnosis: weights ignored
def weighted_squared_error(predictions, targets, weights):
    weights = nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2) / nd.sum(weights)


# %% wrong: one loss for each example
# diagnosis: both axes
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2, axis=1) / nd.sum(weights)


# %% wrong: computed in NumPy
# diagnosis: leave MXNet
def weighted_squared_error(predictions, targets, weights):
    squares = (predictions - targets).asnumpy() ** 2
    return nd.array(
        [np.average(squares, weights=np.broadcast_to(weights.asnumpy(), squares.shape))]
    )


# %% wrong: returns a float
# diagnosis: expected an NDArray
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return (nd.sum(weights * (predictions - targets) ** 2) / nd.sum(weights)).asscalar()


# %% wrong: divides by at least 1
# diagnosis: raised to a minimum
def weighted_squared_error(predictions, targets, weights):
    weights = weights * nd.ones_like(targets)
    return nd.sum(weights * (predictions - targets) ** 2) / nd.maximum(nd.sum(weights), 1)
