"""The comparisons that the Module assignment's checks share. Each fails with a diagnosis.

A `check_` function runs an answer on a module built from `symbol` and `settings`, as for
`modules.ready`. An `expect_` function judges a result.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.kit.checking import checks, values
from grader.kit.weeks import modules

Answer = Callable[..., Any]

# Wide enough for an epsilon, and for a gradient that is measured from float32 weights.
_NEAR = {"rtol": 1e-3, "atol": 1e-5}


def check_global_norm(answer: Answer, symbol: Any = None, **settings: Any) -> None:
    """The answer gives the norm of what the optimiser receives, and changes nothing."""
    module = modules.with_gradients(symbol, **settings)
    with _only_looking(module), minding_fixed():
        norm = values.number(answer(module))
    _expect_norm(norm, modules.flat(modules.measured_gradient(module)), module)


def check_gradient_norms(answer: Answer, symbol: Any = None, **settings: Any) -> None:
    """Likewise for each parameter, in the second place of its pair."""
    module = modules.with_gradients(symbol, **settings)
    with _only_looking(module):
        result = answer(module)
    measured = modules.measured_gradient(module)
    pairs = entries(result, list(measured), "is each parameter listed?")
    for (name, gradient), pair in zip(measured.items(), pairs, strict=True):
        _, norm = values.parts(pair, "weight_norm", "gradient_norm")
        _expect_norm(values.number(norm, "a gradient norm"), gradient, module, name)


def check_clipping(
    answer: Answer, fractions: Sequence[float], symbol: Any = None, **settings: Any
) -> None:
    """Take a clipped step for each threshold, which is given as a fraction of the norm."""
    module, twin = modules.ready(symbol, **settings), modules.ready(symbol, **settings)
    for offset, fraction in enumerate(fractions):
        (batch,) = modules.batches(module.data_shapes[0].shape[0], offset=offset)
        module.forward_backward(batch)
        twin.forward_backward(batch)
        gradient = modules.flat(modules.measured_gradient(twin))
        before, rescale = modules.weights(module), module._optimizer.rescale_grad
        with minding_fixed():
            norm = values.number(answer(module, float(fraction * np.linalg.norm(gradient))))
        assert module._optimizer.rescale_grad == rescale and values.close(
            modules.weights(module), before
        ), (
            "the module's values or rescale_grad changed, expected them untouched: "
            "are only the gradient arrays scaled?"
        )
        assert fraction > 1 or not values.close(
            norm, fraction * np.linalg.norm(gradient), **_NEAR
        ), (
            f"the result is the threshold, {norm:.4g}, expected {np.linalg.norm(gradient):.4g}: "
            "is it the norm from before clipping?"
        )
        _expect_norm(norm, gradient, twin)
        _expect_scaled(module, twin, fraction)
        # The twin has taken the whole step, so it is given the clipped module's weights.
        module.update()
        _copy_weights(module, twin)


def check_taken(answer: Answer, module: Any) -> None:
    """The answer returns each trainable parameter's raw gradient, for the caller to keep."""
    held = modules.gradients(module)
    with minding_fixed():
        result = answer(module)
    found = entries(result, list(held), "is each trainable parameter there, and no fixed one?")
    module.forward_backward(modules.batches(module.data_shapes[0].shape[0], offset=1)[0])
    for (name, shares), array in zip(held.items(), found, strict=True):
        got, right = values.array(array, "a gradient"), shares.sum(axis=0)
        mistakes = {
            "is it still the module's own buffer?": modules.gradients(module)[name][0],
            "is it read after the arrays were cleared?": 0 * right,
            "is rescale_grad applied, where the raw sums are asked for?": (
                right * module._optimizer.rescale_grad
            ),
            "is only one context read?": shares[0],
            "are the contexts' gradients averaged, where MXNet adds them?": shares.mean(axis=0),
        }
        hint = values.diagnose(got, mistakes, "is it the sum of this parameter's shares?")
        assert values.close(got, right, **_NEAR), (
            f"a gradient has shape {got.shape} and norm {np.linalg.norm(got):.4g}, "
            f"expected {right.shape} and {np.linalg.norm(right):.4g}: {hint}"
        )


def check_accumulation(kind: type, steps: Sequence[Sequence[int]], **settings: Any) -> None:
    """For each list of batch sizes, one step equals an ordinary module's on the joined batch."""
    module = modules.ready(kind=kind, batch_size=steps[0][0], **settings)
    twin = modules.ready(**settings)
    for number, sizes in enumerate(steps):
        batches, start = modules.batches(*sizes, offset=number), modules.weights(twin)
        with minding_fixed():
            for batch in batches:
                module.accumulate(batch)
            assert values.close(modules.weights(module), start, **_NEAR), (
                "the weights moved before step(), expected them to wait: does accumulate update?"
            )
            module.step()
        assert module.data_shapes[0].shape[0] <= max(map(max, steps)), (
            f"the module ran {module.data_shapes[0].shape[0]} examples at once, expected one batch "
            "at a time: are the examples remembered, in place of their gradient?"
        )
        twin._optimizer.rescale_grad = 1 / sum(sizes)
        twin.forward_backward(modules.joined(batches))
        twin.update()
        got, right = modules.weights(module) - start, modules.weights(twin) - start
        if not values.close(got, right, **_NEAR):
            hint = _accumulation_hint(got, right, batches, number == 0, settings)
            raise AssertionError(
                f"a step of length {np.linalg.norm(got):.4g} misses its target by "
                f"{np.linalg.norm(got - right):.3g}, expected length "
                f"{np.linalg.norm(right):.4g}: {hint}"
            )


def check_training_pass(kind: type) -> None:
    """One accumulated batch gives an ordinary module's step, even with a BatchNorm."""
    symbol = modules.network(norm="bn")
    module, twin = modules.ready(symbol, kind=kind), modules.with_gradients(symbol)
    module.accumulate(modules.batches(6)[0])
    module.step()
    twin.update()
    got, right = (modules.stored(each)["scores_weight"] for each in (module, twin))
    assert values.close(got, right, **_NEAR), (
        "with a BatchNorm the step on one batch went elsewhere, expected an ordinary module's: "
        "does the forward pass run in training mode?"
    )


@contextmanager
def minding_fixed() -> Iterator[None]:
    """Explain the crashes that a fixed parameter's missing gradient causes."""
    message = (
        "the call failed on a module with fixed parameters, expected a result: "
        "what does a fixed parameter have in place of a gradient?"
    )
    with (
        checks.explain(message, TypeError, AttributeError, matching="NoneType"),
        checks.explain(message, AssertionError, matching="must have NDArray type"),
    ):
        yield


def entries(result: Any, names: Sequence[str], hint: str) -> list[Any]:
    """The values of `result` in the order of `names`, if it is a dict with just these keys."""
    missing = "is a return missing?" if result is None else "is each entry stored under its name?"
    assert isinstance(result, Mapping), (
        f"the result is {values.describe(result)}, expected a dict: {missing}"
    )
    assert set(result) == set(names), (
        f"the dict has {len(result)} keys, {len(set(result) & set(names))} of them right, "
        f"expected {len(names)}: {hint}"
    )
    return [result[name] for name in names]


def expect_summary(result: Any, expected: Mapping[str, tuple[int, int, int]], hint: str) -> None:
    """Compare rows of (trainable, fixed, auxiliary) counts. `hint` is for wrong keys."""
    for row, right in zip(entries(result, list(expected), hint), expected.values(), strict=True):
        assert isinstance(row, tuple | list | np.ndarray) and len(row) == 3, (
            f"a row is {values.describe(row)}, expected three counts: "
            "are trainable, fixed and auxiliary all there, in a tuple?"
        )
        counts = [values.number(count, "a count") for count in row]
        trainable, fixed, auxiliary = right
        mistakes = {
            "are fixed values counted as trainable?": (trainable + fixed, 0, auxiliary),
            "are the auxiliary states left out?": (trainable, fixed, 0),
            "are auxiliary states counted as fixed?": (trainable, fixed + auxiliary, 0),
            "are auxiliary states counted as trainable?": (trainable + auxiliary, fixed, 0),
            "is each context's copy counted?": 2 * np.array(right),
        }
        otherwise = "is every element of the row's arrays counted?"
        if sum(counts) == sum(right):
            otherwise = "is each array put in its column by what the module says, not by a guess?"
        why = values.diagnose(counts, mistakes, otherwise)
        shown = ", ".join(f"{count:g}" for count in counts)
        assert counts == list(right), f"a row counts ({shown}), expected {right}: {why}"


def expect_loaded(module: Any, loaded: modules.Arrays, initializer: Any) -> None:
    """The module holds `loaded`, and elsewhere what this constant initializer gives."""
    assert module.params_initialized, (
        "the module has no values, expected it ready to run: are they ever given to the module?"
    )
    fresh = modules.bound(module.symbol)
    fresh.init_params(initializer)
    arguments, states = module.get_params()
    held = modules.stored(module)
    for name, (initial,) in modules.stored(fresh).items():
        right = loaded.get(name, initial)
        reported = (arguments | states)[name].asnumpy()
        assert all(values.close(copy, reported) for copy in held[name]), (
            "get_params() and the contexts hold different values, expected the same: "
            "were arrays written to directly, behind the module's back?"
        )
        if name not in loaded:
            hint = "are the missing values left at zero?"
            if reported.any():
                hint = (
                    "is the given initializer used for all that does not match, in name or shape?"
                )
        elif name in states:
            hint = "are the auxiliary states loaded too?"
        else:
            hint = "are the saved values loaded, and not initialised again afterwards?"
        assert values.close(reported, right), (
            f"an array has mean {reported.mean():.3g}, expected {right.mean():.3g}: {hint}"
        )


def expect_names(result: Any, missing: list[str], extra: list[str], hint: str) -> None:
    """Compare the two lists of names that a partial load reports."""
    lists = values.parts(result, "missing", "extra")
    for names in lists:
        assert isinstance(names, list | tuple) and all(isinstance(name, str) for name in names), (
            f"one of the two results is {values.describe(names)}, expected a list of names: "
            "is each a sorted list of strings?"
        )
    got = [list(names) for names in lists]
    if [sorted(names) for names in got] == [missing, extra]:
        hint = "are the lists sorted?"
    elif got == [extra, missing]:
        hint = "are the two lists swapped?"
    assert got == [missing, extra], (
        f"the lists of {len(got[0])} missing and {len(got[1])} extra names are not right, "
        f"expected {len(missing)} and {len(extra)}: {hint}"
    )


@contextmanager
def _only_looking(module: Any) -> Iterator[None]:
    """Fail if the block changes the module's values or gradients."""
    before = modules.stored(module), modules.gradients(module)
    yield
    assert np.array_equal(modules.flat(before[0]), modules.flat(modules.stored(module))), (
        "the module's values changed, expected them untouched: "
        "does a function that should only look write to them?"
    )
    assert np.array_equal(modules.flat(before[1]), modules.flat(modules.gradients(module))), (
        "the module's gradients changed, expected them untouched: "
        "does += or *= write into one of the module's own arrays?"
    )


def _expect_norm(got: float, gradient: np.ndarray, module: Any, only: str = "") -> None:
    """Compare a gradient norm, over all parameters or `only` one, and say why it may differ."""
    expected = float(np.linalg.norm(gradient))
    if values.close(got, expected, **_NEAR):
        return
    held = [array for name, array in modules.gradients(module).items() if only in ("", name)]
    shares = np.concatenate([array.reshape(len(array), -1) for array in held], axis=1)
    factor, examples = module._optimizer.rescale_grad, module._exec_group.batch_size
    lengths = factor * np.linalg.norm(shares, axis=1)
    mistakes = {
        "is rescale_grad left out?": expected / factor,
        "is the batch size used in place of the optimiser's own factor?": (
            expected / factor / examples
        ),
        "is rescale_grad applied under the square root?": expected / factor**0.5,
        "is the square root missing?": expected**2,
        "are the separate norms of the parameters added up?": (
            factor * sum(np.linalg.norm(array.sum(axis=0)) for array in held)
        ),
        "is a matrix given to np.linalg.norm with ord=2, which is its largest singular value?": (
            factor * np.linalg.norm([np.linalg.norm(array.sum(axis=0), 2) for array in held])
        ),
        "is only one context read?": lengths[0],
        "are the contexts' gradients averaged, where MXNet adds them?": expected / len(shares),
        "is it the mean of the contexts' norms?": lengths.mean(),
        "are the contexts' norms added, in place of their gradients?": lengths.sum(),
        "is each context's share squared before they are added?": np.linalg.norm(lengths),
    }
    otherwise = "does every trainable parameter count, once, with every context's share?"
    hint = values.diagnose(got, mistakes, otherwise, **_NEAR)
    raise AssertionError(f"the gradient norm is {got:.4g}, expected {expected:.4g}: {hint}")


def _expect_scaled(module: Any, unclipped: Any, fraction: float) -> None:
    held, original = modules.gradients(module), modules.gradients(unclipped)
    got, whole = (
        modules.flat({name: shares.sum(axis=0) for name, shares in arrays.items()})
        for arrays in (held, original)
    )
    factor = min(1, fraction)
    if values.close(got, factor * whole, **_NEAR):
        return
    first = modules.flat({name: shares[0] for name, shares in original.items()})
    mistakes = {
        "are the module's own arrays scaled, in place?": whole,
        "is a gradient below the threshold scaled up?": fraction * whole,
        "is the factor upside down?": whole / fraction,
        "is the factor worked out without rescale_grad?": (
            fraction * module._optimizer.rescale_grad * whole
        ),
        "is only the first context's share scaled?": whole - (1 - factor) * first,
    }
    hint = values.diagnose(
        got, mistakes, "is every share scaled by one and the same factor?", **_NEAR
    )
    raise AssertionError(
        f"the gradient is now {np.linalg.norm(got) / np.linalg.norm(whole):.3g} times as long, "
        f"expected {factor:.3g} in the same direction: {hint}"
    )


def _copy_weights(source: Any, target: Any) -> None:
    target.set_params(*source.get_params())
    # The key-value store has weights of its own, which only a new one takes from the module.
    optimiser = target._optimizer
    settings = {"learning_rate": optimiser.learning_rate, "rescale_grad": optimiser.rescale_grad}
    target.init_optimizer(optimizer_params=settings, force_init=True)


def _accumulation_hint(
    got: np.ndarray, right: np.ndarray, batches: list[Any], first: bool, settings: dict[str, Any]
) -> str:
    if not first:
        return "does each step start afresh, with its own sums and its own count of examples?"
    sizes, alone = np.array([len(batch.data[0]) for batch in batches]), []
    for batch, size in zip(batches, sizes, strict=True):
        module = modules.ready(batch_size=int(size), **settings)
        start = modules.weights(module)
        module.forward_backward(batch)
        module.update()
        alone.append(modules.weights(module) - start)
    mistakes = {
        "is update() called, with the gathered gradient in the module's arrays?": 0 * right,
        "is it the sum of the batches' gradients, where the mean is asked for?": (
            right * sizes.sum() / sizes[0]
        ),
        "is it divided by the batch size twice, once by you and once by rescale_grad?": (
            right / sizes[0]
        ),
        "is only the last batch's gradient used?": alone[-1],
        "is only the last batch's gradient kept, as backward overwrites its arrays?": (
            alone[-1] * sizes[-1] / sizes.sum()
        ),
        "are batches counted, where examples should be?": right * sizes.mean() / sizes[0],
        "is the divisor the number of batches, or len(batch.data), and not that of examples?": (
            right * sizes.mean()
        ),
        "does a small batch weigh as much as a large one?": np.mean(alone, axis=0),
        "is the whole sum written to every context?": right * settings.get("contexts", 1),
    }
    otherwise = "does the module's optimiser get the mean over all examples, from every context?"
    return values.diagnose(got, mistakes, otherwise, **_NEAR)
