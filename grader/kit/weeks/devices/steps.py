"""For checks of training on several devices: in NumPy, the steps that one device would take."""

from collections.abc import Callable, Sequence
from typing import Any

import mxnet as mx
import numpy as np
from mxnet import gluon, nd
from mxnet.gluon import nn

from grader.kit.checking.checks import rng
from grader.kit.checking.values import close, describe, diagnose, number
from grader.kit.weeks.devices import Watched

Batch = tuple[nd.NDArray, nd.NDArray]
# From each device's gradient, the sizes of their shares and the threshold, to the mean gradient.
Rule = Callable[[list[np.ndarray], list[int], float], np.ndarray]


class Regression(Watched):
    """A linear model with 3 inputs and 2 outputs, its squared loss, and a trainer with SGD."""

    def __init__(
        self,
        contexts: Sequence[mx.Context],
        rate: float = 0.1,
        momentum: float = 0,
        loss_weight: float = 1,
        frozen_bias: bool = False,
        **trainer_options: Any,
    ) -> None:
        self._layer = nn.Dense(2, in_units=3)
        super().__init__(contexts, self._layer)
        self.network.initialize(mx.init.Uniform(0.5), self.contexts)
        if frozen_bias:
            self._layer.bias.grad_req = "null"
        self.loss_fn = gluon.loss.L2Loss(loss_weight)
        settings = {"learning_rate": rate, "momentum": momentum}
        parameters = self.network.collect_params()
        self.trainer = gluon.Trainer(parameters, "sgd", settings, **trainer_options)
        self.rate, self.momentum = rate, momentum
        self.velocity = np.zeros((2, 4))
        self._loss_weight, self._frozen_bias = loss_weight, frozen_bias
        self._draw = rng()

    def batch(self, size: int) -> Batch:
        """Random inputs, with targets far enough off to give a large gradient."""
        inputs, targets = self._draw.uniform(-1, 2, (size, 3)), self._draw.uniform(3, 9, (size, 2))
        return nd.array(inputs), nd.array(targets)

    def weights(self, device: int = 0) -> np.ndarray:
        """One device's weights, with the bias as a last column."""
        context = self.contexts[device]
        weight, bias = self._layer.weight.data(context), self._layer.bias.data(context)
        return np.column_stack([weight.asnumpy(), bias.asnumpy()]).astype("float64")

    def in_step(self) -> bool:
        """Whether all devices hold the same weights."""
        return all(close(self.weights(n), self.weights()) for n in range(1, len(self.contexts)))

    def losses(self, weights: np.ndarray, batch: Batch) -> np.ndarray:
        """Each example's loss at these weights."""
        return self._loss_weight * np.mean(self._errors(weights, batch)[1] ** 2, axis=1) / 2

    def gradients(self, weights: np.ndarray, batch: Batch) -> np.ndarray:
        """Each example's gradient at these weights."""
        inputs, errors = self._errors(weights, batch)
        inputs[:, -1] = not self._frozen_bias
        return self._loss_weight * errors[:, :, None] * inputs[:, None, :] / 2

    def _errors(self, weights: np.ndarray, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        inputs = np.column_stack([batch[0].asnumpy(), np.ones(len(batch[0]))])
        return inputs, inputs @ weights.T - batch[1].asnumpy()


def _shortened(gradient: np.ndarray, limit: float) -> np.ndarray:
    return gradient * min(1, limit / float(np.linalg.norm(gradient)))


def _total(parts: Any) -> np.ndarray:
    return np.sum(list(parts), axis=0)


def _right(parts: list[np.ndarray], sizes: list[int], limit: float) -> np.ndarray:
    return _shortened(_total(parts), limit) / sum(sizes)


_TWICE = (
    "is the gradient summed twice (step after allreduce_grads), "
    "or divided by one device's share instead of the whole batch size?"
)
_EARLY = "are the gradients clipped before the devices' parts are added up?"
_MEAN = "is the division by the batch size left out, or done before the clipping?"
_MISTAKES: list[tuple[str, Rule]] = [
    ("does the trainer update the weights?", lambda g, n, c: 0 * g[0]),
    ("is the gradient clipped, in place, before the update?", lambda g, n, c: _right(g, n, np.inf)),
    (_TWICE, lambda g, n, c: _right(g, n, c) * len(g)),
    (_TWICE, lambda g, n, c: _right(g, n[:1], c)),
    (_TWICE, lambda g, n, c: _right(g, n[-1:], c)),
    (_EARLY, lambda g, n, c: _total(_shortened(part, c) for part in g) / sum(n)),
    (_EARLY, lambda g, n, c: _total(_shortened(np.stack(g), c)) / sum(n)),
    (
        "is the copy on every device counted in the norm, where one should be?",
        lambda g, n, c: _right(g, n, c / len(g) ** 0.5),
    ),
    (_MEAN, lambda g, n, c: _right(g, [1], c)),
    (_MEAN, lambda g, n, c: _right(g, n, c * sum(n))),
    (
        "is each device's loss averaged, although the trainer divides by the batch size?",
        lambda g, n, c: _right([part / size for part, size in zip(g, n, strict=True)], n, c),
    ),
    (
        "is a norm below the threshold scaled up?",
        lambda g, n, c: _right([part * 1e9 for part in g], n, c),
    ),
]


def _apply(rule: Rule, gradients: np.ndarray, devices: int, limit: float) -> np.ndarray:
    shares = np.array_split(gradients, devices)
    return rule([share.sum(axis=0) for share in shares], [len(share) for share in shares], limit)


def _agrees(moved: np.ndarray, expected: np.ndarray) -> bool:
    return close(moved, expected, 1e-3, 1e-5)


def _wrong_move(moved: np.ndarray, predict: Callable[[Rule], np.ndarray], otherwise: str) -> str:
    hint = next((hint for hint, rule in _MISTAKES if _agrees(moved, predict(rule))), otherwise)
    return (
        f"the weights moved by {np.linalg.norm(moved):.4g}, expected "
        f"{np.linalg.norm(predict(_right)):.4g} and the same direction as on one device: {hint}"
    )


_APART = (
    "the devices now hold different weights, expected equal ones: "
    "are the gradients summed across devices, and then is every copy scaled?"
)


class TrainingStep:
    """One batch for a model: the arguments for a step, and a verdict once it is taken."""

    def __init__(self, model: Regression, batch_size: int, max_norm: float) -> None:
        batch = model.batch(batch_size)
        tools = (model.network, model.loss_fn, model.trainer)
        self.arguments = (*tools, *batch, list(model.contexts), max_norm)
        self._model, self._max_norm, self._start = model, max_norm, model.weights()
        self._gradients = model.gradients(self._start, batch)
        self.norm = float(np.linalg.norm(self._gradients.sum(axis=0)))
        self._carried = model.momentum * model.velocity
        model.velocity = self._predict(_right)

    def _predict(self, rule: Rule) -> np.ndarray:
        mean = _apply(rule, self._gradients, len(self._model.contexts), self._max_norm)
        return self._carried - self._model.rate * mean

    def as_on_one_device(self) -> bool:
        """Whether every device's weights are where one device's would be."""
        moved = self._model.weights() - self._start
        return self._model.in_step() and _agrees(moved, self._predict(_right))

    def wrong_weights(self) -> str:
        """The message for weights that are not."""
        if not self._model.in_step():
            return _APART
        otherwise = (
            "are the given loss and trainer used, and one norm for all the parameters, "
            "and is the divisor the true size of the batch?"
        )
        return _wrong_move(self._model.weights() - self._start, self._predict, otherwise)

    def wrong_norm(self, norm: float) -> str:
        """The message for a returned norm that is wrong."""
        devices = len(self._model.contexts)
        shares = np.array_split(self._gradients, devices)
        each = [np.linalg.norm(share.sum(axis=0)) for share in shares]
        mistakes = {
            "is it measured after clipping instead of before?": self._max_norm,
            "is the copy on every device counted in the norm?": self.norm * devices**0.5,
            "is it one device's norm, from before the parts were added up?": each[0],
            "is it the last device's norm, from before the parts were added up?": each[-1],
            "is it the norm of the mean instead of the sum?": self.norm / len(self._gradients),
        }
        hint = diagnose(norm, mistakes, "is it the norm of the whole batch's summed gradient?")
        return f"the norm is {norm:.6g}, expected {self.norm:.6g}: {hint}"


class Epoch:
    """Batches of these sizes for a model: the arguments for an epoch, and a verdict after it."""

    def __init__(self, model: Regression, sizes: Sequence[int]) -> None:
        self._batches = [model.batch(size) for size in sizes]
        tools = (model.network, model.loss_fn, model.trainer)
        self.arguments = (*tools, list(self._batches), list(model.contexts))
        self._model, self._start = model, model.weights()

    def _path(self, rule: Rule) -> list[np.ndarray]:
        model, path = self._model, [self._start]
        for batch in self._batches:
            gradients = model.gradients(path[-1], batch)
            path.append(path[-1] - model.rate * _apply(rule, gradients, len(model.contexts), 1e6))
        return path

    def _predict(self, rule: Rule) -> np.ndarray:
        return self._path(rule)[-1] - self._start

    def as_on_one_device(self) -> bool:
        """Whether every device's weights are where one device's would be."""
        moved = self._model.weights() - self._start
        return self._model.in_step() and _agrees(moved, self._predict(_right))

    def wrong_weights(self) -> str:
        """The message for weights that are not."""
        if not self._model.in_step():
            return _APART
        otherwise = "is every batch used, and each step divided by the size of its own batch?"
        return _wrong_move(self._model.weights() - self._start, self._predict, otherwise)

    def reported(self, reports: object, after: Sequence[int]) -> bool:
        """Whether `reports` holds the mean losses of these batches, counted from 1."""
        return close(_floats(reports), [losses.mean() for losses in self._losses(after)], 1e-3)

    def wrong_reports(self, reports: object, after: Sequence[int]) -> str:
        """The message for reports that do not."""
        got = _floats(reports)
        if len(got) != len(after):
            return (
                f"{len(self._batches)} batches gave {len(got)} reports, expected {len(after)}: "
                "is the interval a fifth of the batches, rounded down, but at least 1?"
            )
        for report, losses in zip(got, self._losses(after), strict=True):
            if not close(report, losses.mean(), 1e-3):
                break
        shares = np.array_split(losses, len(self._model.contexts))
        means = [share.mean() for share in shares]
        mistakes = {
            "does only the first device's share count?": means[0],
            "are the devices' means added up?": sum(means),
            "are the devices' means averaged, although their shares differ?": np.mean(means),
            "is the sum divided by the number of examples?": losses.sum(),
        }
        otherwise = "is it the mean over all of that batch's examples, from before its step?"
        hint = diagnose(report, mistakes, otherwise)
        return f"a report is {report:.6g}, expected {losses.mean():.6g}: {hint}"

    def _losses(self, after: Sequence[int]) -> list[np.ndarray]:
        path = self._path(_right)
        return [self._model.losses(path[n - 1], self._batches[n - 1]) for n in after]


def _floats(reports: object) -> list[float]:
    if not isinstance(reports, list | tuple):
        raise AssertionError(
            f"the result is {describe(reports)}, expected a list: are the reports returned?"
        )
    return [number(report, "a report") for report in reports]


class Lookups:
    """A table of word vectors and batches of word ids to train it on, with a verdict after."""

    def __init__(
        self,
        shape: tuple[int, int],
        ids: Sequence[Sequence[int]],
        contexts: Sequence[mx.Context],
        rate: float,
        max_norm: float,
    ) -> None:
        draw = rng()
        self._start = draw.uniform(-1, 1, shape)
        self._batches = [(row, draw.uniform(3, 9, (len(row), shape[1]))) for row in ids]
        self._contexts, self._rate, self._max_norm = list(contexts), rate, max_norm
        batches = [(nd.array(row), nd.array(targets)) for row, targets in self._batches]
        self.arguments = (nd.array(self._start), batches, list(contexts), rate, max_norm)

    def _predict(self, rule: Rule) -> np.ndarray:
        table = self._start.copy()
        for ids, targets in self._batches:
            gradients = np.zeros((len(ids), *table.shape))
            gradients[range(len(ids)), ids] = (table[list(ids)] - targets) / table.shape[1]
            table -= self._rate * _apply(rule, gradients, len(self._contexts), self._max_norm)
        return table - self._start

    def _moves(self, embedding: object) -> list[np.ndarray]:
        assert isinstance(embedding, nn.Embedding), (
            f"the result is {describe(embedding)}, expected an nn.Embedding: is the layer returned?"
        )
        weight = embedding.weight
        assert set(weight.list_ctx()) == set(self._contexts), (
            f"the embedding lives on {len(weight.list_ctx())} contexts, expected exactly the "
            f"{len(self._contexts)} given: is it initialised on all of them?"
        )
        assert weight.shape == self._start.shape, (
            f"the weight has shape {weight.shape}, expected {self._start.shape}: "
            "are both sizes taken from the table?"
        )
        return [copy.asnumpy() - self._start for copy in weight.list_data()]

    def as_on_one_device(self, embedding: object) -> bool:
        """Whether every device's table is where one device's would be."""
        return all(_agrees(moved, self._predict(_right)) for moved in self._moves(embedding))

    def wrong_weights(self, embedding: object) -> str:
        """The message for tables that are not."""
        moved, *others = self._moves(embedding)
        unused = ~self._predict(_right).any(axis=1)
        if not _agrees(moved[unused], 0 * moved[unused]):
            return (
                "rows that no batch used differ from the table, expected them unchanged: "
                "does the embedding start from the given table?"
            )
        if not all(_agrees(other, moved) for other in others):
            return _APART
        otherwise = (
            "is it plain SGD at the given rate, with L2Loss, one step for each batch, "
            "divided by the number of ids in it?"
        )
        return _wrong_move(moved, self._predict, otherwise)
