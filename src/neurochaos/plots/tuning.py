"""Plots of a search. Each draws on `ax`, or on a new figure, and returns it."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from sklearn.utils.validation import check_is_fitted

from neurochaos.plots.axes import plain_axes

_TICKS = 12


def epsilon_curve(search: Any, ax: Axes | None = None) -> Axes:
    """Draw the score over `epsilon`, with the other parameters at their best.

    A peak between the ends is what the method's authors call stochastic resonance.

    Parameters
    ----------
    search : fitted ChaosNetClassifierCV
    ax : matplotlib Axes, optional
    """
    ax = plain_axes(ax)
    results, best = _through_best(search, ["q", "b", "map"])
    epsilon, mean, sd = results.sort_values("epsilon")[["epsilon", "mean", "sd"]].to_numpy().T
    ax.plot(epsilon, mean, ".-")
    ax.fill_between(epsilon, mean - sd, mean + sd, alpha=0.15, lw=0)
    ax.plot(best["epsilon"], best["mean"], "r*", ms=13)
    ax.set(
        xlabel="epsilon", ylabel=_score_name(search), title=f"q = {best['q']:g}, b = {best['b']:g}"
    )
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


def q_b_map(search: Any, ax: Axes | None = None) -> Axes:
    """Draw the score over `q` and `b`, at the best `epsilon`. Settings without one are grey.

    Parameters
    ----------
    search : fitted ChaosNetClassifierCV
    ax : matplotlib Axes, optional
    """
    ax = plain_axes(ax)
    results, best = _through_best(search, ["epsilon", "map"])
    grid = results.groupby(["b", "q"])["mean"].max().unstack()
    colours = matplotlib.colormaps["viridis"].with_extremes(bad="lightgrey")
    image = ax.imshow(grid, colours, origin="lower", aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=_score_name(search), format=PercentFormatter(1))
    ax.plot(grid.columns.get_loc(best["q"]), grid.index.get_loc(best["b"]), "r*", ms=13)
    for axis, values in ((ax.xaxis, grid.columns), (ax.yaxis, grid.index)):
        places = np.arange(0, len(values), len(values) // _TICKS + 1)
        axis.set_ticks(places, [f"{value:.3g}" for value in values[places]])
    ax.set(xlabel="q", ylabel="b", title=f"epsilon = {best['epsilon']:g}")
    return ax


def _through_best(search: Any, fixed: list[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The settings that agree with the best one on the `fixed` parameters, and that one."""
    check_is_fitted(search)
    found = search.cv_results_
    results = pd.DataFrame({name: found[f"param_{name}"] for name in ("q", "b", "epsilon")})
    results["map"] = [setting.get("map", search.map) for setting in found["params"]]
    results["mean"], results["sd"] = found["mean_test_score"], found["std_test_score"]
    best = results.iloc[search.best_index_]
    return results[(results[fixed] == best[fixed]).all(axis=1)], best


def _score_name(search: Any) -> str:
    return f"{search.scoring.replace('_', ' ')}, mean of {search.n_splits_} folds"
