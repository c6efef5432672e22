"""For the checks on several devices: tiny models, and in NumPy what one device would do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import mxnet as mx
import numpy as np
from mxnet import autograd, gluon, nd
from mxnet.gluon import nn

from grader.kit.checks import explain, forbid, rng
from grader.kit.values import array, close, describe, diagnose, number

Batch = tuple[nd.NDArray, nd.NDArray]
# From each device's gradient, the sizes of their shares and the threshold, to the mean gradient.
Rule = Callable[[list[np.ndarray], list[int], float], np.ndarray]


def cpus(*numbers: int) -> list[mx.Context]:
    """The contexts cpu(n) for these numbers."""
    return [mx.cpu(n) for n in numbers]


class Watched:
    """A network of these layers, with a record of what each of its forward passes was given."""

    def __init__(self, contexts: Sequence[mx.Context], *layers: gluon.Block) -> None:
        self.network = nn.Sequential()
        self.network.add(*layers)
        self.contexts = list(contexts)
        self.trained = False
        self._passes: list[tuple[mx.Context, int]] = []
        # On a layer, so that a call of network.forward is seen too.
        layers[0].register_forward_pre_hook(self._note)

    def _note(self, _: gluon.Block, arguments: Sequence[nd.NDArray]) -> None:
        self._passes.append((arguments[0].context, len(arguments[0])))
        self.trained = self.trained or autograd.is_training()

    def shared_out(self, largest_batch: int) -> bool:
        """Whether every context was put to work, and none on a whole batch of this size."""
        used = {context for context, _ in self._passes}
        return used == set(self.contexts) and max(n for _, n in self._passes) < largest_batch

    def wrong_sharing(self) -> str:
        """The message for a batch that was not shared out."""
        used = len({context for context, _ in self._passes})
        if used < len(self.contexts):
            return (
                f"the network ran on {used} of the contexts, expected {len(self.contexts)}: "
                "is each batch split over all of them?"
            )
        return (
            "a device was given the whole batch, expected only its share: "
            "is the batch copied instead of split?"
        )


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


class Step:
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
        otherwise = "are the given loss and trainer used, and one norm for all the parameters?"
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
        hint = diagnose(report, mistakes, "is it the mean over all of that batch's examples?")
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
        otherwise = "is it plain SGD at the given rate, with L2Loss, one step for each batch?"
        return _wrong_move(moved, self._predict, otherwise)


class Exam(Watched):
    """A classifier and labelled batches. In `pattern`, + is an example that it gets right."""

    def __init__(
        self, contexts: Sequence[mx.Context], *pattern: str, loss_weight: float = 1
    ) -> None:
        super().__init__(contexts, nn.Dense(3, in_units=3), nn.Dropout(0.5))
        self.network.initialize(mx.init.Zero(), self.contexts)
        self.network[0].weight.set_data(2 * nd.eye(3))
        draw, batches = rng(), []
        self._scores: dict[str, list[np.ndarray]] = {"loss": [], "accuracy": []}
        for marks in pattern:
            right = np.array([mark == "+" for mark in marks])
            guesses = draw.integers(3, size=len(marks))
            labels = (guesses + ~right) % 3
            inputs = draw.uniform(0, 0.5, (len(marks), 3)) + np.eye(3)[guesses]
            losses = np.log(np.exp(2 * inputs).sum(axis=1)) - 2 * inputs[range(len(marks)), labels]
            self._scores["loss"].append(loss_weight * losses)
            self._scores["accuracy"].append(right.astype(float))
            batches.append((nd.array(inputs), nd.array(labels)))
        loss_fn = gluon.loss.SoftmaxCrossEntropyLoss(weight=loss_weight)
        self.arguments = (self.network, loss_fn, batches, list(contexts))

    def agrees(self, what: str, result: object) -> bool:
        """Whether `result` is the mean "loss" or "accuracy" over all the examples."""
        return close(number(result, f"the {what}"), np.concatenate(self._scores[what]).mean())

    def wrong(self, what: str, result: object) -> str:
        """The message for a result that is not."""
        batches = self._scores[what]
        whole = np.concatenate(batches)
        split = [np.array_split(batch, min(len(batch), len(self.contexts))) for batch in batches]
        other = np.concatenate(self._scores["accuracy" if what == "loss" else "loss"])
        mistakes = {
            "does only the last batch count?": batches[-1].mean(),
            "does only the first batch count?": batches[0].mean(),
            "does only the first device count?": np.concatenate([s[0] for s in split]).mean(),
            "does only the last device count?": np.concatenate([s[-1] for s in split]).mean(),
            "are the batches' means averaged, although their sizes differ?": np.mean(
                [batch.mean() for batch in batches]
            ),
            "are the shares' means averaged, although their sizes differ?": np.mean(
                [share.mean() for shares in split for share in shares]
            ),
            "is the sum divided by the number of examples?": whole.sum(),
            "is the sum divided by the number of batches?": whole.sum() / len(batches),
            "is it a percentage instead of a fraction?": 100 * whole.mean(),
            "are loss and accuracy returned the wrong way round?": other.mean(),
        }
        got = number(result)
        hint = diagnose(got, mistakes, "does every example count exactly once?")
        if self.trained:
            hint = "does the network run in training mode, with dropout on?"
        return f"the {what} is {got:.6g}, expected {whole.mean():.6g}: {hint}"


class Split:
    """A batch and some contexts: the arguments for splitting it, and a verdict on the parts."""

    def __init__(self, data: nd.NDArray, contexts: Sequence[mx.Context]) -> None:
        self.arguments = (data, list(contexts))
        self._data, self._contexts = data.asnumpy(), list(contexts)

    def gave(self, parts: object, sizes: list[int]) -> bool:
        """Whether `parts` is the batch, in parts of these sizes, each on its own context."""
        return not self.wrong(parts, sizes)

    def wrong(self, parts: object, sizes: list[int]) -> str:
        """What is wrong with the parts, if anything."""
        if not isinstance(parts, list | tuple):
            return (
                f"the result is {describe(parts)}, expected a list: "
                "is a list returned, even for one context?"
            )
        values = [array(part, "a part") for part in parts]
        got = [len(value) for value in values]
        if got != sizes:
            return f"the parts have {got} rows, expected {sizes}: {_size_hint(got, sizes)}"
        if not close(np.concatenate(values), self._data):
            return (
                "the joined parts differ from the batch, expected the same rows in the same "
                "order: does each part begin where the last one ended?"
            )
        if values[0].dtype != self._data.dtype:
            return (
                f"a part is {values[0].dtype}, expected {self._data.dtype}: "
                "does a trip through NumPy lose the dtype?"
            )
        if [part.context for part in parts] != self._contexts[: len(parts)]:
            return (
                "a part is on the wrong device, expected part i on contexts[i]: "
                "is each part moved to the context given for it, and the moved array kept?"
            )
        return ""


def _size_hint(got: list[int], sizes: list[int]) -> str:
    if sum(got) < sum(sizes):
        return "are the rows that are left over dropped?"
    if sum(got) > sum(sizes):
        return "is the batch copied instead of cut, or do the parts overlap?"
    if 0 in got:
        return "are empty parts left out?"
    if len(got) != len(sizes):
        return "is there one part for each context, however many there are?"
    return "are the rows that are left over given one each to the first parts?"


def few_rows() -> Any:
    """Name the error that comes of an empty share."""
    return explain(
        "a batch with fewer rows than devices caused an error, expected it to be handled: "
        "are the devices that would get nothing left out?",
        mx.MXNetError,
        IndexError,
        ValueError,
        ZeroDivisionError,
    )


def own_splitting() -> Any:
    """A decorator for a check: fail it if the answer has Gluon split the batch."""
    return forbid(
        "Gluon's own splitting was called, expected your own slices: "
        "is the job handed to split_and_load or split_data?",
        gluon.utils.split_and_load,
        gluon.utils.split_data,
    )


_CRASHES = {
    "cannot be evenly split": (
        "an uneven batch was refused, expected it to be shared out: is even_split switched off?"
    ),
    "has not been updated by backward": (
        "a device had no fresh gradient, expected one on each: "
        "does every device get a share, and is backward called on every share's loss?"
    ),
    "was not initialized on context": (
        "the network was asked for on a context where it does not live, expected the given "
        "contexts to be used: is cpu(0) assumed somewhere?"
    ),
    "because grad_req='null'": (
        "a frozen parameter was asked for its gradient, expected it to be skipped: "
        "is grad_req looked at first?"
    ),
    "is not in a computational graph": (
        "backward found nothing recorded, expected a recorded loss: "
        "is all arithmetic on the loss inside autograd.record()?"
    ),
    "Please use row_sparse_data() instead": (
        "a row_sparse parameter was asked for all its data, expected a request for rows: "
        "is data() used, which only dense parameters have?"
    ),
    "Failed to set the trainer": (
        "a second trainer was made, expected only one: does the parameter have one already?"
    ),
    "shape incompatible": (
        "the layer does not fit the file, expected the table's shape: "
        "are both sizes read from the file, rows first?"
    ),
    "is not supported for SparseNDArray": (
        "a row_sparse array caused an error, expected it to be handled: "
        "is it reshaped or sliced, which sparse arrays refuse?"
    ),
}


@contextmanager
def explained() -> Iterator[None]:
    """A decorator for a check: put the usual errors of several devices into plain words."""
    with ExitStack() as stack:
        for symptom, message in _CRASHES.items():
            stack.enter_context(explain(message, Exception, AssertionError, matching=symptom))
        yield
