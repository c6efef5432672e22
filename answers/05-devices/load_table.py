from mxnet import gluon, nd
from mxnet.gluon import nn
import mxnet as mx
from mxnet import gluon, nd
from mxnet.gluon import nn
from mxnet.gluon.contrib.nn import SparseEmbedding


# %% right: one branch for each kind of layer
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% right: initialises from the array
def load_table(path, contexts, sparse):
    table = nd.load(path)["weight"].tostype("default")
    embedding = (SparseEmbedding if sparse else nn.Embedding)(*table.shape)
    embedding.initialize(mx.init.Constant(table), ctx=contexts)
    return [embedding, gluon.Trainer([embedding.weight], mx.optimizer.SGD(learning_rate=1.0))]


# %% right: the trainer first and the values last, with sparse gradients for the dense layer
def load_table(path, contexts, sparse):
    (table,) = nd.load(path).values()
    sizes = {"input_dim": table.shape[0], "output_dim": table.shape[1]}
    embedding = SparseEmbedding(**sizes) if sparse else nn.Embedding(**sizes, sparse_grad=True)
    embedding.initialize(ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 1e-6})
    embedding.load_parameters(path)
    return embedding, trainer


# %% wrong: takes sparse gradients for a sparse weight
# diagnosis: rather than an Embedding with sparse gradients
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = nn.Embedding(words, width, sparse_grad=True)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: always sparse
# diagnosis: follow `sparse`
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = SparseEmbedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: loads onto cpu(0) only
# diagnosis: cpu(0) assumed
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: never loads the values
# diagnosis: is the file loaded
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.initialize(ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: initialises again after loading
# diagnosis: overwritten afterwards
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    embedding.initialize(ctx=contexts, force_reinit=True)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: swaps the sizes
# diagnosis: rows first
def load_table(path, contexts, sparse):
    width, words = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: the visible check's sizes written in
# diagnosis: read from the file
def load_table(path, contexts, sparse):
    words, width = 3, 2
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: no trainer for the dense layer
# diagnosis: for the dense layer too
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer if sparse else None


# %% wrong: the trainer first
# diagnosis: layer returned first
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return trainer, embedding


# %% wrong: Adam in place of SGD
# diagnosis: another optimiser
def load_table(path, contexts, sparse):
    w = nd.load(path)["weight"]
    e = SparseEmbedding(*w.shape) if sparse else nn.Embedding(*w.shape)
    e.initialize(ctx=contexts)
    t = gluon.Trainer(e.collect_params(), "adam", {"learning_rate": 0.1})
    e.weight.set_data(w if sparse else w.tostype("default"))
    return e, t


# %% wrong: takes the shape of the stored rows
# diagnosis: taken from the stored rows
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].data.shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: a learning rate of zero
# diagnosis: above zero
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0})
    return embedding, trainer


# %% wrong: loads onto the first context only
# diagnosis: every one of them
def load_table(path, contexts, sparse):
    words, width = nd.load(path)["weight"].shape
    if sparse:
        embedding = SparseEmbedding(words, width)
    else:
        embedding = nn.Embedding(words, width)
    embedding.load_parameters(path, ctx=contexts[0])
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% right: never loads parameters: initialises the layer with a Constant of the dense table
def load_table(path, contexts, sparse):
    (saved,) = nd.load(str(path)).values()
    layer = (nn.Embedding, SparseEmbedding)[bool(sparse)]
    embedding = layer(*saved.shape, weight_initializer=mx.init.Constant(saved.tostype("default")))
    embedding.initialize(ctx=contexts)
    return embedding, gluon.Trainer([embedding.weight], mx.optimizer.SGD(learning_rate=0.5))


# %% wrong: reads the shape but never copies the values in
# diagnosis: is the file loaded into the layer, on every context, and
def load_table(path, contexts, sparse):
    table = nd.load(str(path))["weight"]
    rows, width = table.shape
    embedding = SparseEmbedding(rows, width) if sparse else nn.Embedding(rows, width)
    embedding.initialize(ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    return embedding, trainer


# %% wrong: initialises on the first context only
# diagnosis: is it put on every one of them
def load_table(path, contexts, sparse):
    table = nd.load(str(path))["weight"]
    rows, width = table.shape
    embedding = SparseEmbedding(rows, width) if sparse else nn.Embedding(rows, width)
    embedding.initialize(ctx=contexts[0])
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    embedding.weight.set_data(table if sparse else table.tostype("default"))
    return embedding, trainer


# %% wrong: takes the shape from the stored rows (table.data)
# diagnosis: Is the size taken from the stored rows, instead of from
def load_table(path, contexts, sparse):
    table = nd.load(str(path))["weight"]
    rows, width = table.data.shape
    embedding = SparseEmbedding(rows, width) if sparse else nn.Embedding(rows, width)
    embedding.initialize(ctx=contexts)
    trainer = gluon.Trainer(embedding.collect_params(), "sgd", {"learning_rate": 0.1})
    embedding.weight.set_data(table if sparse else table.tostype("default"))
    return embedding, trainer


# %% right: set_data in place of load_parameters; the trainer gets a list
import numpy as np


def load_table(path, contexts, sparse):
    (table,) = nd.load(str(path)).values()
    layer = (SparseEmbedding if sparse else nn.Embedding)(*table.shape)
    layer.initialize(ctx=contexts)
    values = table.tostype("default")
    if sparse:  # store every row, even one of zeros
        values = nd.sparse.row_sparse_array((values, np.arange(len(values))), shape=table.shape)
    layer.weight.set_data(values)
    return layer, gluon.Trainer([layer.weight], mx.optimizer.SGD(learning_rate=0.5))
