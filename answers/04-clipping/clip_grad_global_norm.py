import math
import warnings

import mxnet as mx
import numpy as np
from mxnet import gluon, nd


def length_of(arrays):
    return math.sqrt(sum(array.norm().asscalar() ** 2 for array in arrays))


def warn_unless_finite(norm):
    if not math.isfinite(norm):
        warnings.warn("the norm is not finite")


# %% right: floats throughout, wrapped at the end
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% right: the earlier answer clips the first copies, which are then copied to the others
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    gradients = [p.list_grad() for p in parameters if p.grad_req != "null"]
    norm = clip_global_norm([copies[0] for copies in gradients], max_norm)  # noqa: F821
    for first, *others in gradients:
        for other in others:
            first.copyto(other)
    return norm if check_isfinite else nd.array([norm])


# %% right: never waits, and lets the contexts take turns at the sums
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req in ("write", "add")]
    home = live[0].list_ctx()[0]
    total = nd.zeros((1,), ctx=home)
    for turn, p in enumerate(live):
        contexts = p.list_ctx()
        total += p.grad(contexts[turn % len(contexts)]).norm().square().as_in_context(home)
    norm = total.sqrt()
    factor = nd.minimum(max_norm / (norm + 1e-8), 1)
    for p in live:
        for context in p.list_ctx():
            p.grad(context)[:] = p.grad(context) * factor.as_in_context(context)
    if check_isfinite:
        if not np.isfinite(norm.asscalar()):
            warnings.warn(UserWarning("nan or inf"), stacklevel=2)
        return norm.asscalar()
    return norm


# %% right: NumPy, averaging the equal copies, and wary of a parameter listed twice
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in dict.fromkeys(parameters) if p.grad_req != "null"]
    means = [np.mean([grad.asnumpy() for grad in p.list_grad()], axis=0) for p in live]
    norm = np.sqrt(sum(np.square(mean).sum() for mean in means))
    if check_isfinite and not np.isfinite(norm):
        warnings.warn("check your gradients", RuntimeWarning)
    for p, mean in zip(live, means):
        for grad in p.list_grad():
            grad[:] = mean * np.minimum(1, max_norm / norm)
    return norm if check_isfinite else nd.full((1,), norm)


# %% right: asks for each gradient, and moves on if there is none
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    counted, scaled = [], []
    for p in parameters:
        try:
            copies = p.list_grad()
        except RuntimeError:
            continue
        counted.append(copies[-1])
        scaled.extend(copies)
    norm = length_of(counted)
    for grad in scaled:
        grad /= max(1, norm / max_norm)
    if check_isfinite:
        warn_unless_finite(norm)
        return norm
    return nd.array([norm])


# %% wrong: walks the parameters twice
# diagnosis: generator walked twice
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    norm = length_of([p.list_grad()[0] for p in parameters if p.grad_req != "null"])
    if norm > max_norm:
        for p in parameters:
            if p.grad_req == "null":
                continue
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: filters into a generator of its own, and walks that twice
# diagnosis: arrays are unchanged
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = (p for p in parameters if p.grad_req != "null")
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: indexes the parameters
# diagnosis: is it indexed
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [parameters[i] for i in range(len(parameters)) if parameters[i].grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: does not expect frozen parameters
# diagnosis: frozen parameter was asked
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = list(parameters)
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: compares grad_req with None
# diagnosis: frozen parameter was asked
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req is not None]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: skips gradients that add up
# diagnosis: 'null' the only kind
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req == "write"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: counts every context's copy
# diagnosis: copy on every context counted
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([grad for p in live for grad in p.list_grad()])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: adds the contexts' copies up
# diagnosis: copies added up
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([nd.add_n(*p.list_grad()) for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: scales only the first copy
# diagnosis: copy on every context scaled
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            grad = p.list_grad()[0]
            grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: clips the weights
# diagnosis: instead of its gradient
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for data in p.list_data():
                data *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: binds the loop variable to a new array
# diagnosis: changed in place
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad = grad * max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: clips each parameter by its own norm
# diagnosis: its own norm
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / max(length_of([grad]), max_norm)
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: scales small gradients up
# diagnosis: scaled up
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > 0:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: divides by a norm of zero
# diagnosis: when the norm is zero
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    for p in live:
        for grad in p.list_grad():
            grad *= min(1, max_norm / norm)
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: reshapes, which a sparse gradient refuses
# diagnosis: sparse arrays refuse
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0].reshape((-1,)) for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: a large epsilon
# diagnosis: epsilon in the divisor too large
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / (norm + 0.1)
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: returns the norm after clipping
# diagnosis: after clipping instead of before
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return min(norm, max_norm)


# %% wrong: always returns a float
# diagnosis: change the type of the result
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if check_isfinite:
        warn_unless_finite(norm)
    return norm


# %% wrong: always returns an NDArray
# diagnosis: taken out of its array
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if check_isfinite:
        warn_unless_finite(norm)
    return nd.array([norm])


# %% wrong: returns a NumPy array
# diagnosis: expected an NDArray of shape (1,)
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return np.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: returns before clipping if check_isfinite is off
# diagnosis: with check_isfinite=False, the arrays are unchanged
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if not check_isfinite:
        return nd.array([norm])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    warn_unless_finite(norm)
    return norm


# %% wrong: returns a float early if there is nothing to clip
# diagnosis: even when nothing is clipped
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm <= max_norm:
        return norm
    for p in live:
        for grad in p.list_grad():
            grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: never warns
# diagnosis: warnings.warn called
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    return norm


# %% wrong: warns for each parameter
# diagnosis: a warning for each array
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    for p in live:
        warn_unless_finite(norm)
    return norm


# %% wrong: warns of NaN but not of infinity
# diagnosis: every time that the norm is infinite
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    if math.isnan(norm):
        warnings.warn("the norm is NaN")
    return norm


# %% wrong: hands the job to Gluon, one context at a time
# diagnosis: handed to the built-in
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    gradients = [p.list_grad() for p in parameters if p.grad_req != "null"]
    for on_one_context in zip(*gradients):
        norm = gluon.utils.clip_global_norm(on_one_context, max_norm, check_isfinite)
    return norm


# %% wrong: assumes that every parameter lives on cpu(0)
# diagnosis: another's context, assumed
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    norm = length_of([p.grad(mx.cpu(0)) for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: thaws the frozen parameters
# diagnosis: stay frozen
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = list(parameters)
    for p in live:
        if p.grad_req == "null":
            p.grad_req = "write"
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% wrong: leaves the biases out, as weight decay does
# diagnosis: passed over
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null" and not p.name.endswith("bias")]
    norm = length_of([p.list_grad()[0] for p in live])
    if norm > max_norm:
        for p in live:
            for grad in p.list_grad():
                grad *= max_norm / norm
    if not check_isfinite:
        return nd.array([norm])
    warn_unless_finite(norm)
    return norm


# %% right: measures the last copy of each gradient in NumPy, scales that, and copies it to every
# context
from mxnet import gluon, nd


def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    groups = [p.list_grad() for p in parameters if p.grad_req in ("write", "add")]
    norm = math.sqrt(sum(np.square(g[-1].asnumpy(), dtype="float64").sum() for g in groups))
    if max_norm < norm < math.inf:
        for copies in groups:
            scaled = copies[-1] * (max_norm / norm)
            for copy in copies:
                scaled.copyto(copy)
    if not check_isfinite:
        return nd.array([norm])
    if not math.isfinite(norm):
        warnings.warn("the norm is not finite")
    return norm


# %% wrong: walks `parameters` twice, so with a generator nothing is scaled
# diagnosis: although it is empty the second time
from mxnet import gluon, nd


def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    norm = math.sqrt(
        sum(
            float(p.list_grad()[0].norm().asscalar()) ** 2
            for p in parameters
            if p.grad_req != "null"
        )
    )
    if check_isfinite and not math.isfinite(norm):
        warnings.warn("the norm is not finite")
    if norm > max_norm:
        for p in parameters:
            if p.grad_req != "null":
                for g in p.list_grad():
                    g *= max_norm / norm
    return norm if check_isfinite else nd.array([norm])


# %% wrong: sums over all copies and divides by the first parameter's number of contexts, which is
# wrong when parameters have different numbers of copies
# diagnosis: equally many copies, in the same places
from mxnet import gluon, nd


def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    live = [p for p in parameters if p.grad_req != "null"]
    grads = [g for p in live for g in p.list_grad()]
    norm = math.sqrt(sum(float(g.norm().asscalar()) ** 2 for g in grads) / len(live[0].list_ctx()))
    if check_isfinite and not math.isfinite(norm):
        warnings.warn("the norm is not finite")
    if norm > max_norm:
        for g in grads:
            g *= max_norm / norm
    return norm if check_isfinite else nd.array([norm])


# %% wrong: only with check_isfinite=False, the factor is not capped at 1, so small gradients are
# enlarged
# diagnosis: a norm below the threshold scaled up
from mxnet import gluon, nd


def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    groups = [p.list_grad() for p in parameters if p.grad_req != "null"]
    total = nd.add_n(*[g[0].norm().as_in_context(mx.cpu()) ** 2 for g in groups]).sqrt()
    norm = float(total.asscalar())
    if check_isfinite:
        if not math.isfinite(norm):
            warnings.warn("the norm is not finite")
        scale = max_norm / norm if norm > max_norm else 1.0
    else:
        scale = max_norm / (norm + 1e-8)
    for copies in groups:
        for g in copies:
            g *= scale
    return norm if check_isfinite else total


# %% right: measures the last copy in NumPy, and reaches every copy through its context
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    squares, copies = 0.0, []
    for parameter in parameters:
        if parameter.grad_req in ("write", "add"):
            copies += [parameter.grad(context) for context in parameter.list_ctx()]
            values = copies[-1].asnumpy().astype("float64")
            squares += np.vdot(values, values)
    norm = np.sqrt(squares)
    if not np.isfinite(norm):
        if check_isfinite:
            warnings.warn("the norm is not finite", RuntimeWarning)
    elif norm > max_norm:
        for gradient in copies:
            (gradient * float(max_norm / norm)).copyto(gradient)
    return norm if check_isfinite else nd.array([norm])


# %% wrong: keys the gradients by name, so parameters of the same name hide each other
# diagnosis: of one name
def clip_grad_global_norm(parameters, max_norm, check_isfinite=True):
    gradients = {p.name: p.list_grad() for p in parameters if p.grad_req != "null"}
    firsts = [copies[0].asnumpy().astype("float64") for copies in gradients.values()]
    norm = math.sqrt(sum((g**2).sum() for g in firsts))
    if check_isfinite and not math.isfinite(norm):
        warnings.warn("the norm is not finite")
    if norm > max_norm:
        for copies in gradients.values():
            for gradient in copies:
                gradient *= max_norm / norm
    return norm if check_isfinite else nd.array([norm])
