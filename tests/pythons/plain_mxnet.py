"""Run in a fresh Python, with warnings as errors: MXNet works with nothing of ours imported."""

import multiprocessing
import sys
import warnings

import numpy as np

before = dict(vars(np))

import mxnet as mx  # noqa: E402
from mxnet import gluon, nd  # noqa: E402
from mxnet.gluon.contrib.estimator import EarlyStoppingHandler  # noqa: E402

assert "grader" not in sys.modules and "distutils" not in sys.modules
assert sys.modules["numpy"] is np
changed = {name for name, value in vars(np).items() if before.get(name, before) is not value}
assert all(f"numpy.{name}" in sys.modules for name in changed), changed  # but for its submodules
assert multiprocessing.get_start_method(allow_none=True) is None

# NumPy's scalars, inside what MXNet passes on as text.
two, four = np.int64(2), np.prod([2, 2])
table = nd.arange(8).reshape((two, four))
assert nd.zeros((two, 3)).shape == (2, 3)
assert table.slice(begin=(0, two), end=(np.int32(1), four)).asnumpy().tolist() == [[2, 3]]
assert table.sum(axis=tuple(np.arange(2))).asscalar() == 28
assert table[:, np.int64(1) : four : two].asnumpy().tolist() == [[1, 3], [5, 7]]
boxes = nd.contrib.MultiBoxPrior(nd.ones((1, 1, 1, 1)), sizes=[np.float32(0.5)])
assert boxes.asnumpy().ravel().tolist() == [0.25, 0.25, 0.75, 0.75]
layer = gluon.nn.Conv2D(two, (two, two), in_channels=np.int64(1))
layer.initialize()
layer.hybridize()
assert layer(nd.ones((1, 1, 3, 3))).shape == (1, 2, 2, 2)
assert mx.sym.var("np.int64(2)").name == "np.int64(2)"

# What NumPy has removed, and MXNet uses after its import.
numbers = mx.np.array([3, 1, 2])
assert -np.inf == mx.np.NINF and mx.np.ones(2, dtype=mx.np.bool).dtype == bool
with warnings.catch_warnings(action="ignore"):  # deprecated, in the NumPys that still have them
    assert mx.np.msort(numbers).tolist() == [1, 2, 3] and mx.np.trapz(numbers) == 3.5
    assert mx.np.alltrue(numbers) and mx.np.in1d([[1, 5]], [1]).tolist() == [True, False]
assert isinstance(np.prod(numbers), mx.np.ndarray)
assert mx.np.pad(numbers.reshape(1, 3), ((0, 0), (1, 1)), mode="constant").shape == (1, 5)
handler = EarlyStoppingHandler(mx.metric.Accuracy(), mode="max")
handler.train_begin(None)
assert handler.best == -np.inf
header, payload = mx.recordio.unpack(mx.recordio.pack((0, [1, 2], 7, 0), b"picture"))
assert (header.label.tolist(), payload) == ([1, 2], b"picture")

# A lambda, like a notebook's function, reaches only a worker that is forked.
warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
multiprocessing.Lock()  # settles the default start method
doubled = gluon.data.SimpleDataset([1.0, 2.0]).transform(lambda x: 2 * x)
loader = gluon.data.DataLoader(doubled, 2, num_workers=1)
assert [batch.asnumpy().tolist() for batch in loader] == [[2, 4]]
del loader

print("{}.{}".format(*sys.version_info), np.__version__)
