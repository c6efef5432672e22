"""For checks of how a batch is shared among devices, and of measuring over the shares."""

from collections.abc import Sequence
from typing import Any

import mxnet as mx
import numpy as np
from mxnet import gluon, nd
from mxnet.gluon import nn

from grader.kit.checking.checks import forbid, rng
from grader.kit.checking.values import array, close, describe, diagnose, number
from grader.kit.weeks.devices import Watched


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
        large = [batch for batch in batches if len(batch) >= len(self.contexts)] or batches
        mistakes = {
            "is a batch with fewer examples than devices skipped?": np.concatenate(large).mean(),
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
        otherwise = "does every example count exactly once?"
        if what == "loss":
            otherwise = f"is the given loss_fn applied to the raw scores, and {otherwise}"
        hint = diagnose(got, mistakes, otherwise)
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
        if any(value.shape[1:] != self._data.shape[1:] for value in values):
            return (
                "a part's rows have another shape, expected that of the batch's rows: "
                "are the other axes left as they are?"
            )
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


def own_splitting() -> Any:
    """A decorator for a check: fail it if the answer has Gluon split the batch."""
    return forbid(
        "Gluon's own splitting was called, expected your own slices: "
        "is the job handed to split_and_load or split_data?",
        gluon.utils.split_and_load,
        gluon.utils.split_data,
    )
