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
from neurochaos._utils.wording import shortened
from neurochaos.plots.axes import legend_beside, plain_axes

_BLOCK = 2000
_N_COLOURS = 20
_NAMED = 20  # bars, or lines of a legend, that a plot has room for
_LONGEST_NAME = 40
_MARKERS = "os^Dv"  # a marker for each round of the colours
_JOINERS = "\u200c\u200d"  # scripts such as Persian need them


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
    ax = plain_axes(ax)
    across, up = _project(model, X).T
    probabilities, unfamiliar = model.assess(X)
    codes = probabilities.argmax(axis=1)
    given = np.full(len(codes), -1) if y is None else pd.Index(model.classes_).get_indexer(y)
    labelled = given >= 0
    colours = _colours(len(model.classes_))
    size = float(np.clip(12_000 / len(codes), 3, 26))
    large = 90 if labelled.sum() <= 100 else size
    codes = np.where(labelled, given, codes)
    markers = np.array(list(_MARKERS))[np.arange(len(colours)) // _N_COLOURS % len(_MARKERS)]
    for marker in dict.fromkeys(markers):
        drawn = markers[codes] == marker
        ax.scatter(
            across[drawn], up[drawn], size, colours[codes[drawn]], marker=marker, alpha=0.6, lw=0
        )
        drawn &= labelled
        ax.scatter(
            across[drawn], up[drawn], large, colours[codes[drawn]], marker=marker, ec="k", lw=0.6
        )
    ax.scatter(across[unfamiliar], up[unfamiliar], s=size, c="black", marker="x", lw=0.7)
    for dots in ax.collections:
        dots.set_rasterized(len(codes) > 1000)

    counts = np.bincount(codes, minlength=len(colours))
    named = np.sort(np.argsort(-counts, kind="stable")[: 2 * _NAMED])
    names = _fitted([model.classes_[code] for code in named])
    keys = [(n, markers[i], colours[i], colours[i]) for n, i in zip(names, named, strict=True)]
    if labelled.any():
        keys.append(("has a label", "o", "white", "black"))
    if unfamiliar.any():
        keys.append(("unfamiliar", "x", "black", "black"))
    legend_beside(
        ax,
        [Line2D([], [], ls="", marker=m, mfc=face, mec=edge) for _, m, face, edge in keys],
        [key[0] for key in keys],
        title=_cut_note(len(named), len(colours)),
        ncols=1 if len(keys) <= _NAMED else 2,
        fontsize="medium" if len(keys) <= _NAMED / 2 else "x-small",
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
    counts = np.bincount(codes, minlength=len(model.classes_))
    return _bars(model.classes_, counts, _colours(len(counts)), "{:,.0f}", ax)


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
    ax, measure, noun = plain_axes(ax), "balanced accuracy", "class"
    if "measure" in curves:  # of several, the first is drawn
        measure = curves["measure"].iloc[0]
        curves, noun = curves[curves["measure"] == measure], "tag" if "micro" in measure else noun
    for number, (name, curve) in enumerate(curves.groupby("model", sort=False)):
        shots, mean, sd = curve["shots"], curve["mean"], curve["sd"]
        width = 2.5 if number == 0 else 1.2
        (line,) = ax.plot(
            shots, mean, "o-", label=name, lw=width, ms=2 + 2 * width, zorder=2 + width
        )
        ax.fill_between(shots, mean - sd, mean + sd, color=line.get_color(), alpha=0.07, lw=0)
    ax.set(xscale="log", xlabel=f"labels a {noun}", ylabel=measure)
    ticks = sorted(curves["shots"].unique())
    ax.set_xticks(ticks, map(str, ticks))
    ax.minorticks_off()
    ax.set_ylim(top=min(ax.get_ylim()[1], 1.005))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return legend_beside(ax)


def _bars(names: Any, values: np.ndarray, colours: np.ndarray, form: str, ax: Axes | None) -> Axes:
    ax = plain_axes(ax)
    top = np.argsort(-values, kind="stable")[:_NAMED]
    bars = ax.barh(range(len(top)), values[top], color=colours[top], height=0.65)
    ax.bar_label(bars, [form.format(value) for value in values[top]], padding=3)
    ax.set_yticks(range(len(top)), _fitted([names[i] for i in top]))
    ax.set_xlabel(_cut_note(len(top), len(values)))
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
    return palette[np.arange(count) % _N_COLOURS]


def _cut_note(n_shown: int, total: int) -> str:
    return f"the {n_shown} largest of {total:,}" if n_shown < total else ""


def _fitted(names: Sequence[Any]) -> list[str]:
    """Users' names, as short as they can be told apart, and never read as mathematics."""
    texts = ["".join(c if c.isprintable() or c in _JOINERS else "?" for c in str(n)) for n in names]
    short = [shortened(text, _LONGEST_NAME) for text in texts]
    pairs = zip(texts, short, strict=True)
    return [(cut if short.count(cut) == 1 else text).replace("$", r"\$") for text, cut in pairs]
