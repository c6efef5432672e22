import math

import numpy as np
from mxnet import nd


# %% right: NumPy accumulates in float64
def precise_sum(chunks):
    total = 0.0
    for chunk in chunks:
        total += chunk.asnumpy().sum(dtype=np.float64)
    return float(total)


# %% right: a float64 NDArray as the total
def precise_sum(chunks):
    total = nd.zeros(1, dtype="float64")
    for chunk in chunks:
        total += nd.sum(nd.cast(chunk, "float64"))
    return total.asscalar()


# %% right: fsum over every element
def precise_sum(chunks):
    return math.fsum(value for chunk in chunks for value in chunk.asnumpy().flat)


# %% right: the mx.np family
def precise_sum(chunks):
    return sum([chunk.as_np_ndarray().sum(dtype="float64").item() for chunk in chunks])


# %% wrong: a float32 total
# diagnosis: running total kept in float32
def precise_sum(chunks):
    total = nd.zeros(1)
    for chunk in chunks:
        total += chunk.sum()
    return total.asscalar()


# %% wrong: converts after summing
# diagnosis: only after it has been summed
def precise_sum(chunks):
    return sum(float(chunk.sum().asscalar()) for chunk in chunks)


# %% wrong: joins the chunks first
# diagnosis: collected first
def precise_sum(chunks):
    parts = list(chunks)
    return sum(part.astype("float64").sum().asscalar() for part in parts)


# %% wrong: indexes the chunks
# diagnosis: measured or indexed
def precise_sum(chunks):
    return sum(chunks[i].astype("float64").sum().asscalar() for i in range(len(chunks)))


# %% wrong: counts in integers
# diagnosis: fractions and signs
def precise_sum(chunks):
    return sum(int(chunk.asnumpy().astype("int64").sum()) for chunk in chunks)


# %% wrong: keeps the last chunk only
# diagnosis: every chunk added
def precise_sum(chunks):
    total = 0
    for chunk in chunks:
        total = chunk.astype("float64").sum().asscalar()
    return total


# %% wrong: returns an NDArray
# diagnosis: taken out of its array
def precise_sum(chunks):
    return sum(chunk.astype("float64").sum() for chunk in chunks)


# %% wrong: rounds the total to six decimals
# diagnosis: rounded away
def precise_sum(chunks):
    return round(sum(float(chunk.astype("float64").sum().asscalar()) for chunk in chunks), 6)


# %% right: math.fsum over a lazy stream of every element
def precise_sum(chunks):
    return math.fsum(value for chunk in chunks for value in chunk.asnumpy().ravel().tolist())


# %% wrong: sums each chunk in float32, and only the running total is a Python float
# diagnosis: is a chunk converted only after it has been summed, or never
def precise_sum(chunks):
    total = 0.0
    for chunk in chunks:
        total += float(chunk.sum().asscalar())
    return total


# %% wrong: makes a list of the chunks to see whether there are any
# so a refilled array is counted with its last values each time
# diagnosis: are the chunks collected first, although the reader refills one array
def precise_sum(chunks):
    chunks = list(chunks)
    if not chunks:
        return 0.0
    return float(sum(chunk.astype("float64").sum().asscalar() for chunk in chunks))


# %% wrong: gathers float64 partial sums in nd.array without a dtype
# which rounds each to float32 before the final float64 sum
# diagnosis: is each chunk's sum rounded to float32 before it is added to the others
def precise_sum(chunks):
    partial = [chunk.astype("float64").sum().asscalar() for chunk in chunks]
    if not partial:
        return 0.0
    return float(nd.array(partial).astype("float64").sum().asscalar())


# %% right: math.fsum over one lazy stream of Python floats
def precise_sum(chunks):
    return math.fsum(value for chunk in chunks for value in chunk.asnumpy().ravel().tolist())
