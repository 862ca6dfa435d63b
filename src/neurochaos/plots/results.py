"""Plots of what a fitted model found. Each draws on `ax`, or on a new figure, and returns it."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter
from sklearn.utils.extmath import randomized_svd

from neurochaos._utils.blocks import row_blocks

_BLOCK = 2000
_NAMED = 20  # classes or columns that a plot has room to name


def class_map(model: Any, X: Any, y: Any = None, ax: Axes | None = None) -> Axes:
    """Draw each row where the model sees it, in the colour of its predicted class.

    The axes are the first two principal components of the model's responses.

    Parameters
    ----------
    model : fitted NeurochaosClassifier
    X : table or stack of images
    y : array of shape (n,), optional
        Labels, missing where there is none. Labelled rows are drawn large, in their own class.
    ax : matplotlib Axes, optional
    """
    ax = _axes(ax)
    across, up = _project(model, X).T
    probabilities, unfamiliar = model.assess(X)
    codes = probabilities.argmax(axis=1)
    given = np.full(len(codes), -1) if y is None else pd.Index(model.classes_).get_indexer(y)
    labelled = given >= 0
    colours = _colours(len(model.classes_))
    size = float(np.clip(12_000 / len(codes), 3, 26))
    shades = colours[np.where(labelled, given, codes)]
    large = 90 if labelled.sum() <= 100 else size
    ax.scatter(across, up, s=size, c=shades, alpha=0.6, linewidths=0)
    ax.scatter(across[labelled], up[labelled], s=large, c=shades[labelled], ec="black", lw=0.6)
    ax.scatter(across[unfamiliar], up[unfamiliar], s=size, c="black", marker="x", lw=0.7)
    for dots in ax.collections:
        dots.set_rasterized(len(codes) > 1000)

    keys = [(_short(name), "o", c, c) for name, c in zip(model.classes_, colours, strict=True)]
    keys = keys * (len(keys) <= _NAMED)
    keys += [("has a label", "o", "white", "black")] * bool(labelled.any())
    keys += [("unfamiliar", "x", "black", "black")] * bool(unfamiliar.any())
    marks = [Line2D([], [], ls="", marker=m, mfc=face, mec=edge) for _, m, face, edge in keys]
    ax.legend(
        marks, [key[0] for key in keys], loc="upper left", bbox_to_anchor=(1, 1), frameon=False
    )
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return ax


def class_counts(model: Any, X: Any, ax: Axes | None = None) -> Axes:
    """Draw how many rows of `X` the model puts in each class, for the 20 largest.

    Parameters
    ----------
    model : fitted classifier
    X : table or stack of images
    ax : matplotlib Axes, optional
    """
    codes = pd.Index(model.classes_).get_indexer(model.predict(X))
    return count_bars(model.classes_, np.bincount(codes, minlength=len(model.classes_)), ax)


def count_bars(classes: Sequence[Any], counts: np.ndarray, ax: Axes | None = None) -> Axes:
    """`class_counts`, for counts that are already made."""
    return _bars(classes, counts, _colours(len(counts)), "{:,.0f}", ax)


def importances(model: Any, ax: Axes | None = None) -> Axes:
    """Draw the columns that matter most, as shares of the whole.

    Parameters
    ----------
    model : NeurochaosClassifier, fitted on a table
    ax : matplotlib Axes, optional
    """
    weights = np.asarray(model.feature_importances_)
    names = getattr(model, "feature_names_in_", [f"x{i}" for i in range(len(weights))])
    shares, grey = weights / (weights.sum() or 1), np.full(len(weights), "#5b7083")
    return _bars(names, shares, grey, "{:.1%}", ax)


def learning_curves(curves: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw accuracy against the number of labels, with a standard deviation either side.

    Parameters
    ----------
    curves : data frame
        From :func:`neurochaos.evaluation.curves.learning_curves`.
    ax : matplotlib Axes, optional
    """
    ax = _axes(ax)
    for number, (name, curve) in enumerate(curves.groupby("model", sort=False)):
        shots, mean, sd = curve["shots"], curve["mean"], curve["sd"]
        width = 2.5 if number == 0 else 1.2
        (line,) = ax.plot(
            shots, mean, "o-", label=name, lw=width, ms=2 + 2 * width, zorder=2 + width
        )
        ax.fill_between(shots, mean - sd, mean + sd, color=line.get_color(), alpha=0.07, lw=0)
    ax.set(xscale="log", xlabel="labels a class", ylabel="balanced accuracy")
    ticks = sorted(curves["shots"].unique())
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(7.5, 4.2), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _bars(names: Any, values: np.ndarray, colours: np.ndarray, form: str, ax: Axes | None) -> Axes:
    ax = _axes(ax)
    top = np.argsort(-values, kind="stable")[:_NAMED]
    bars = ax.barh(range(len(top)), values[top], color=colours[top], height=0.65)
    ax.bar_label(bars, [form.format(value) for value in values[top]], padding=3)
    ax.set_yticks(range(len(top)), [_short(names[i]) for i in top])
    ax.margins(x=0.15)
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.invert_yaxis()
    return ax


def _project(model: Any, X: Any) -> np.ndarray:
    """Two coordinates for each row, with only a block of responses in memory at a time."""
    rows = model._read(X)
    sample = model.responses(rows.select(slice(None, None, len(rows) // _BLOCK + 1)))
    centre = sample.mean(axis=0)
    directions = randomized_svd(sample - centre, 2, random_state=0)[2]
    directions = np.pad(directions, [(0, 2 - len(directions)), (0, 0)])
    blocks = (model.responses(rows.select(block)) for block in row_blocks(len(rows), 1, _BLOCK))
    return np.concatenate([(block - centre) @ directions.T for block in blocks])


def _colours(count: int) -> np.ndarray:
    palette = matplotlib.colormaps["tab20"](np.r_[0:20:2, 1:20:2])
    return palette[np.arange(count) % len(palette)]


def _short(name: Any) -> str:
    """A user's text that fits, and that matplotlib will not read as mathematics."""
    text = "".join(c if c.isprintable() else "?" for c in str(name))
    return (text if len(text) <= 28 else text[:27] + "…").replace("$", r"\$")
