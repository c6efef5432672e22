from mxnet import autograd, gluon
import numpy as np
from mxnet import autograd, gluon


def shares(data, contexts):
    return gluon.utils.split_and_load(data, contexts, even_split=False)


# %% right: the given code, with three lines mended
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% right: keeps every batch's loss and picks the reports afterwards
def train_epoch(network, loss_fn, trainer, batches, contexts):
    means = []
    for inputs, targets in batches:
        total = 0.0
        for x, y in zip(shares(inputs, contexts), shares(targets, contexts)):
            with autograd.record():
                loss = loss_fn(network(x), y).sum()
            loss.backward()
            total += loss.asscalar()
        trainer.step(batch_size=inputs.shape[0])
        means.append(total / inputs.shape[0])
    interval = len(batches) // 5 or 1
    return means[interval - 1 :: interval]


# %% right: divides the loss instead of the step, and prints
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = 1 if len(batches) < 5 else len(batches) // 5
    for index, (inputs, targets) in enumerate(batches):
        pairs = list(zip(shares(inputs, contexts), shares(targets, contexts)))
        with autograd.record():
            losses = [loss_fn(network(x), y).sum() / len(inputs) for x, y in pairs]
        autograd.backward(losses)
        trainer.step(1)
        if (index + 1) % interval == 0:
            reports.append(float(sum(loss.asscalar() for loss in losses)))
            print(f"batch {index + 1}: {reports[-1]:.3f}")
    return reports


# %% wrong: the given code, unmended
# diagnosis: one device's share
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(xs[0]))
        if number % interval == 0:
            reports.append(losses[0].mean().asscalar())
    return reports


# %% wrong: misses the step
# diagnosis: one device's share
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(xs[0]))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: misses the report
# diagnosis: only the first device's share
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(losses[0].mean().asscalar())
    return reports


# %% wrong: misses the interval
# diagnosis: fewer than five batches
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: multiplies the first share by the number of devices
# diagnosis: all shares taken to be equal
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(xs[0]) * len(contexts))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: takes the size of the first batch for all
# diagnosis: size of its own batch
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(batches[0][0]))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: averages the devices' means
# diagnosis: although their shares differ
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.mean([loss.mean().asscalar() for loss in losses]))
    return reports


# %% wrong: adds the devices' means
# diagnosis: means added up
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(sum(loss.mean().asscalar() for loss in losses))
    return reports


# %% wrong: adds one to the interval
# diagnosis: rounded down, but at least 1
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5 + 1
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: reports nothing for a small data set
# diagnosis: rounded down, but at least 1
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if interval and number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: reports every batch
# diagnosis: rounded down, but at least 1
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = 1
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: records in inference mode
# diagnosis: train_mode switched off
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5 or 1
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs = gluon.utils.split_and_load(inputs, contexts, even_split=False)
        ys = gluon.utils.split_and_load(targets, contexts, even_split=False)
        with autograd.record(False):
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        autograd.backward(losses)
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([part.asnumpy() for part in losses]).mean())
    return reports


# %% wrong: measures the loss again after the step
# diagnosis: before its step
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5 or 1
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs = gluon.utils.split_and_load(inputs, contexts, even_split=False)
        ys = gluon.utils.split_and_load(targets, contexts, even_split=False)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        autograd.backward(losses)
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(
                np.concatenate([loss_fn(network(x), y).asnumpy() for x, y in zip(xs, ys)]).mean()
            )
    return reports


# %% wrong: counts the batches from 0
# diagnosis: counted from 0
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: always reports the last batch
# diagnosis: last batch reported
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0 or number == len(batches):
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% wrong: measures the loss again before the step
# diagnosis: measured again
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(len(batches) // 5, 1)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs, ys = shares(inputs, contexts), shares(targets, contexts)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(np.concatenate([loss.asnumpy() for loss in losses]).mean())
    return reports


# %% right: a nested step function, with every mean recorded and the reports sliced out at the end
def train_epoch(network, loss_fn, trainer, batches, contexts):
    def step(batch):
        shares = [gluon.utils.split_and_load(a, contexts, even_split=False) for a in batch]
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(*shares)]
        autograd.backward(losses)
        trainer.step(batch[0].shape[0])
        return np.concatenate([loss.asnumpy() for loss in losses]).mean()

    k = len(batches) // 5 or 1
    return list(map(step, batches))[k - 1 :: k]


# %% wrong: two mistakes: still divides by zero with fewer than five batches
# diagnosis: does only the first device's share count
# diagnosis: what is the interval when there are fewer than five batches
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = len(batches) // 5
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs = gluon.utils.split_and_load(inputs, contexts, even_split=False)
        ys = gluon.utils.split_and_load(targets, contexts, even_split=False)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0:
            reports.append(losses[0].mean().asscalar())
    return reports


# %% wrong: steps by the first share's size times the number of devices
# diagnosis: are all shares taken to be equal, so that the divisor
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(1, len(batches) // 5)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs = gluon.utils.split_and_load(inputs, contexts, even_split=False)
        ys = gluon.utils.split_and_load(targets, contexts, even_split=False)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(xs[0]) * len(contexts))
        if number % interval == 0:
            reports.append(sum(loss.sum().asscalar() for loss in losses) / len(inputs))
    return reports


# %% wrong: stops reporting after five reports, so 7 or 13 batches give too few
# diagnosis: does the list stop at five reports
def train_epoch(network, loss_fn, trainer, batches, contexts):
    reports = []
    interval = max(1, len(batches) // 5)
    for number, (inputs, targets) in enumerate(batches, start=1):
        xs = gluon.utils.split_and_load(inputs, contexts, even_split=False)
        ys = gluon.utils.split_and_load(targets, contexts, even_split=False)
        with autograd.record():
            losses = [loss_fn(network(x), y) for x, y in zip(xs, ys)]
        for loss in losses:
            loss.backward()
        trainer.step(len(inputs))
        if number % interval == 0 and len(reports) < 5:
            reports.append(sum(loss.sum().asscalar() for loss in losses) / len(inputs))
    return reports


# %% right: divides the loss by B and steps by 1; slices the reports at the end
def train_epoch(network, loss_fn, trainer, batches, contexts):
    means = []
    for inputs, targets in batches:
        xs, ys = (gluon.utils.split_and_load(a, contexts, 0, False) for a in (inputs, targets))
        with autograd.record():
            parts = [loss_fn(network(x), y).sum() / len(inputs) for x, y in zip(xs, ys)]
        autograd.backward(parts)
        trainer.step(1)
        means.append(np.sum([part.asscalar() for part in parts]))
    k = len(batches) // 5 or 1
    return means[k - 1 :: k]
