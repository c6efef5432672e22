"""Drawing what an answer gave beside what was expected."""

import os
from typing import Any

import numpy as np

from grader.kit.checking import libraries

_MOST_NUMBERED_CELLS = 48
_SMALLEST_IMAGE = 16


def show_difference(got: Any, expected: Any) -> None:
    """Draw two arrays side by side: as curves, heat maps or images, as their shapes suggest.

    It draws nothing while grading, nor for values that are no arrays: the assert speaks of those.
    """
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    yours, target = _numbers(got), _numbers(expected)
    if yours is None or target is None:
        return
    import matplotlib.pyplot as plt

    titles = [f"yours: shape {yours.shape}", f"expected: shape {target.shape}"]
    views = [_view(yours), _view(target)]
    low, high = _limits(*views)
    figure, panels = plt.subplots(1, 2, figsize=(6.4, 2.8), layout="constrained")
    for axes, values, view, title in zip(panels, (yours, target), views, titles, strict=True):
        axes.set_title(title + (", first slice" if view.size < values.size else ""), fontsize=10)
    for axes, view, colour in zip(panels, views, ("C1", "C0"), strict=True):
        if view.ndim == 1:
            _draw_curve(axes, view, colour, low, high)
        else:
            figure.colorbar(_draw_grid(axes, view, low, high), ax=axes, shrink=0.85)
    plt.show()


def _numbers(value: Any) -> np.ndarray | None:
    try:
        values = np.asarray(libraries.to_numpy(value), "float64")
    except (TypeError, ValueError):
        return None
    return values if values.ndim and values.size else None


def _view(values: np.ndarray) -> np.ndarray:
    """One curve or one plane: of a batch, the first example's first channel."""
    if values.ndim > 2 and values.shape[-1] in (1, 3) and values.shape[-2] >= _SMALLEST_IMAGE:
        values = values[..., 0]
    while values.ndim > 2:
        values = values[0]
    return values.ravel() if 1 in values.shape else values


def _limits(*views: np.ndarray) -> tuple[float, float]:
    """One scale for both panels, or a wrong range would look right."""
    finite = np.concatenate([view[np.isfinite(view)] for view in views])
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
    return (low, high) if low < high else (low - 1, high + 1)


def _draw_curve(axes: Any, values: np.ndarray, colour: str, low: float, high: float) -> None:
    margin = 0.08 * (high - low)
    axes.plot(values, color=colour, marker="o" if len(values) <= 40 else None, markersize=4)
    axes.set(xlabel="index", ylabel="value", ylim=(low - margin, high + margin))
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y")


def _draw_grid(axes: Any, values: np.ndarray, low: float, high: float) -> Any:
    is_image = min(values.shape) >= _SMALLEST_IMAGE
    colours, aspect = ("gray", "equal") if is_image else ("viridis", "auto")
    picture = axes.imshow(values, cmap=colours, aspect=aspect, vmin=low, vmax=high)
    axes.set(xlabel="column", ylabel="row")
    axes.locator_params(integer=True)
    if values.size <= _MOST_NUMBERED_CELLS and values.shape[1] <= 6:
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if value < (low + high) / 2 else "black"
            axes.text(column, row, f"{value:.3g}", ha="center", va="center", color=ink, fontsize=8)
    return picture
