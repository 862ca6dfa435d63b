"""The look that all the plots share."""

from typing import Any

from matplotlib.axes import Axes


def plain_axes(ax: Axes | None) -> Axes:
    """These axes, or those of a new figure, with no frame at the top or the right."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend_beside(ax: Axes, *entries: Any, **style: Any) -> Axes:
    ax.legend(*entries, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, **style)
    return ax
