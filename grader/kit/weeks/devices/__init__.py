"""What the checks on several devices share: a watched network, and errors in plain words."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import mxnet as mx
from mxnet import autograd, gluon, nd
from mxnet.gluon import nn

from grader.kit.checking.checks import explain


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

    def wrong_mode(self) -> str:
        """The message for a training pass that ran in inference mode."""
        return (
            "the network ran in inference mode, expected training mode: "
            "is train_mode switched off, which would switch off dropout too?"
        )


def few_rows() -> Any:
    """Name the error that comes of an empty share."""
    message = (
        "a batch with fewer rows than devices caused an error, expected it to be handled: "
        "are the devices that would get nothing left out?"
    )
    return explain(message, mx.MXNetError, IndexError, ValueError, ZeroDivisionError)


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
