"""For the checks on saving and loading: scratch files, sparse tables and an interrupted run."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mxnet as mx
import numpy as np
from mxnet import autograd, gluon, nd

from grader.kit.checking.checks import explain
from grader.kit.checking.values import close, describe
from grader.kit.weeks.devices.steps import Regression


@contextmanager
def scratch(name: str = "") -> Iterator[str]:
    """The path of a temporary folder, or of a file of this name in one."""
    with tempfile.TemporaryDirectory() as folder:
        yield str(Path(folder, name))


def sparse_parameter(values: Any, contexts: Sequence[mx.Context], name: str) -> gluon.Parameter:
    """A row_sparse parameter that has a trainer, and that one step has brought to these values."""
    values = np.asarray(values)
    parameter = gluon.Parameter(
        name, shape=values.shape, stype="row_sparse", grad_stype="row_sparse"
    )
    parameter.initialize(mx.init.One(), list(contexts))
    trainer = gluon.Trainer([parameter], "sgd", {"learning_rate": 1})
    for context in contexts:
        first_row = parameter.row_sparse_data(nd.zeros((1,), context))
        with autograd.record():
            loss = nd.Embedding(nd.zeros((1,), context), first_row, *values.shape, sparse_grad=True)
        loss.backward()
    # With a gradient of our choosing the new values are in the kvstore, and on no device yet.
    for gradient in parameter.list_grad():
        nd.array(1 - values).tostype("row_sparse").copyto(gradient)
    trainer.step(len(contexts))
    return parameter


def saved_table(path: str) -> nd.NDArray:
    """The one array in this file, if it is stored under the name "weight"."""
    assert Path(path).is_file(), "no file was written, expected one: is the given path used?"
    contents = nd.load(path)
    assert isinstance(contents, dict) and list(contents) == ["weight"], (
        f"the file holds {describe(contents)}, expected one array named weight: "
        "is it saved in a dictionary, under exactly that name?"
    )
    return contents["weight"]


def wrong_table(saved: nd.NDArray, values: Any) -> str:
    """The message for a saved table that does not hold these values."""
    if saved.shape != np.shape(values):
        return (
            f"the saved array has shape {saved.shape}, expected {np.shape(values)}: "
            "is the whole table saved?"
        )
    right = np.isclose(saved.asnumpy(), values).all(axis=1).sum()
    return (
        f"{right} of the saved rows are right, expected {len(values)}: "
        "is every row fetched from the kvstore first?"
    )


@contextmanager
def table_file(values: Any) -> Iterator[str]:
    """The path of a temporary file, such as a layer with this row_sparse weight would save."""
    with scratch("table.params") as path:
        nd.save(path, {"weight": nd.array(values).tostype("row_sparse")})
        yield path


def wrong_lookup(rows: nd.NDArray, values: Any) -> str:
    """The message for looked-up rows that are not these values."""
    return (
        f"looking up every word gave other values, of shape {rows.shape}, expected the saved "
        f"table of shape {np.shape(values)}: is the file loaded, and not overwritten afterwards?"
    )


def is_sparse(embedding: object) -> bool:
    """Whether this layer's weight, and not just its gradient, is row_sparse."""
    weight = getattr(embedding, "weight", None)
    assert isinstance(embedding, gluon.Block) and isinstance(weight, gluon.Parameter), (
        f"the first result is {describe(embedding)}, expected an embedding layer: "
        "is the layer returned first, and the trainer second?"
    )
    return bool(weight._stype == "row_sparse")  # Gluon has no public way to ask


def learns(embedding: gluon.Block, trainer: object, contexts: Sequence[mx.Context]) -> bool:
    """Whether a step of this trainer changes the embedding's first row."""
    assert isinstance(trainer, gluon.Trainer), (
        f"the second result is {describe(trainer)}, expected a Trainer: "
        "is one made for the dense layer too?"
    )
    assert isinstance(trainer._optimizer, mx.optimizer.SGD), (
        "the trainer has another optimiser, expected SGD: is it the one that the question names?"
    )
    with autograd.record():
        rows = [embedding(nd.zeros((1,), context)) for context in contexts]
    before = rows[0].asnumpy()
    autograd.backward(rows)
    trainer.step(1)
    return not close(embedding(nd.zeros((1,), contexts[0])), before, 0, 0)


class InterruptedRun:
    """A run with momentum that left checkpoints in `folder`, and a new `model` to resume it."""

    def __init__(
        self, folder: str, epochs: Sequence[int], contexts: Sequence[mx.Context], **options: Any
    ) -> None:
        self._folder = Path(folder)
        self._original = Regression(contexts, momentum=0.9, **options)
        self.model = Regression(contexts, momentum=0.9, **options)
        self.arguments = (self.model.network, self.model.trainer, folder)
        self._weights = {0: self.model.weights()}
        for epoch in epochs:
            _train(self._original)
            stem = self._folder / f"epoch-{epoch}"
            self._original.network.save_parameters(f"{stem}.params")
            self._original.trainer.save_states(f"{stem}.states")
            self._weights[epoch] = self._original.weights()
            # As in a folder that was copied, the files' times do not follow the epochs.
            for suffix in ("params", "states"):
                os.utime(f"{stem}.{suffix}", (1e9 - epoch, 1e9 - epoch))

    @contextmanager
    def without(self, *names: str) -> Iterator[None]:
        """Remove these files, as if the run had died first, and name the errors that follow."""
        for name in names:
            (self._folder / name).unlink()
        missing = (
            "a file that is not there was opened, expected a complete checkpoint: "
            "are both of an epoch's files looked for before it is chosen?"
        )
        none = (
            "a folder without a complete checkpoint caused an error, expected 0: "
            "what happens when there is nothing to choose from?"
        )
        with (
            explain(none, ValueError, IndexError),
            explain(missing, matching="No such file"),
        ):
            yield

    def holds(self, epoch: int) -> bool:
        """Whether the new model has this epoch's weights. Epoch 0 is the model as it was made."""
        return self.model.in_step() and close(self.model.weights(), self._weights[epoch])

    def wrong_weights(self, epoch: int) -> str:
        """The message for a model that does not."""
        held = next((other for other in self._weights if self.holds(other)), None)
        if held in (None, 0):
            return (
                f"the network does not hold a checkpoint's weights, expected those of epoch "
                f"{epoch}: are the parameters loaded into the given network?"
            )
        return (
            f"the network holds the weights of epoch {held}, expected those of epoch {epoch}: "
            "is it the latest checkpoint with both files, with epochs compared as numbers, "
            "and not by the files' times?"
        )

    def carries_on(self) -> bool:
        """Whether the new model and the original one agree after one more step each."""
        for model in (self._original, self.model):
            _train(model)
        return self.model.in_step() and close(self.model.weights(), self._original.weights())


def is_epoch(result: object, epoch: int) -> bool:
    """Whether `result` is this integer."""
    return isinstance(result, int | np.integer) and bool(result == epoch)


def wrong_epoch(result: object, epoch: int) -> str:
    """The message for a result that is not."""
    return (
        f"the result is {describe(result)}, expected {epoch}: "
        "is the restored epoch itself returned, as an integer, and 0 if there is none?"
    )


def _train(model: Regression) -> None:
    with autograd.record():
        losses = [(model.network(nd.ones((1, 3), ctx)) - 5) ** 2 for ctx in model.contexts]
    autograd.backward(losses)
    model.trainer.step(4 * len(losses))
