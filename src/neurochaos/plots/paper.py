"""The figures of the 2019 paper. Each draws on `ax`, or on a new figure, and returns it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from neurochaos.evaluation.curves import CONTROL
from neurochaos.evaluation.paper import example_values, map_values, trace_values
from neurochaos.evaluation.peers import PAPER
from neurochaos.neurons.neuron import Neuron
from neurochaos.plots.axes import legend_beside, plain_axes

_CHAOS, _BAND, _GREY = "#c0392b", "#2a7ab9", "#5b7083"
_PEER_COLOURS = ("#8c6d31", "#2a7ab9", "#2e9e5b", "#8e5bb5", "#d98cc4")


def architecture(neuron: Neuron | None = None, ax: Axes | None = None) -> Axes:
    """Draw the way from stimuli to a class, with the values of the paper's example."""
    ax, neuron = plain_axes(ax), neuron or Neuron()
    example = example_values(neuron)
    middle = (len(example) - 1) / 2

    def box(x: float, y: float, text: str, colour: str = _GREY) -> None:
        style = {"boxstyle": "round,pad=0.55", "fc": "white", "ec": colour}
        ax.text(x, y, text, ha="center", va="center", bbox=style)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": _GREY})

    for y, (stimulus, time) in enumerate(example.itertuples(index=False)):
        orbit = trace_values(neuron, stimulus)["potential"].to_numpy()
        inset = ax.inset_axes((0.65, y - 0.38, 1.2, 0.76), transform=ax.transData)
        inset.axhspan(stimulus - neuron.epsilon, stimulus + neuron.epsilon, fc=_BAND, alpha=0.3)
        inset.plot(orbit, ".-", color=_CHAOS, lw=1)
        inset.set(xticks=[], yticks=[], ylim=(-0.1, 1.1))
        inset.set_xlim(-0.5, example["firing_time"].max() + 0.5)
        box(0, y, f"{stimulus:g}")
        box(2.55, y, f"{time} ms", _CHAOS)
        arrow((0.2, y), (0.63, y))
        arrow((1.87, y), (2.28, y))
        arrow((2.82, y), (3.3, middle + (y - middle) / 4))
    box(
        3.95,
        middle,
        "training:\nthe mean of\neach class\n\nprediction:\nthe mean with the\ngreatest cosine",
    )
    for x, title in {0: "stimuli", 1.25: "neurons", 2.55: "firing times", 3.95: "readout"}.items():
        ax.text(x, -0.7, title, ha="center", weight="bold")
    ax.set(xlim=(-0.35, 4.7), ylim=(len(example) - 0.5, -1))
    ax.set_axis_off()
    return ax


def neuron_map(neuron: Neuron | None = None, ax: Axes | None = None) -> Axes:
    """Draw a neuron's map, and the first steps of its orbit as a cobweb."""
    ax, neuron = plain_axes(ax), neuron or Neuron()
    ax.plot(*map_values(neuron).to_numpy().T, color=_CHAOS, lw=2.5, label="the map")
    corners = np.repeat(neuron.orbit(7), 2)
    ax.plot(corners[:-1], corners[1:], color=_BAND, lw=1, label=f"the orbit of q = {neuron.q:g}")
    ax.plot(neuron.q, neuron.q, "o", color=_BAND)
    ax.plot([0, 1], [0, 1], color=_GREY, lw=0.6)
    ax.axvline(neuron.b, color=_GREY, ls=":", label=f"b = {neuron.b:g}")
    ax.set(xlabel="potential x", ylabel="next potential T(x)", xlim=(0, 1), ylim=(0, 1.02))
    ax.set_aspect("equal")
    return legend_beside(ax)


def trace(stimulus: float, neuron: Neuron | None = None, ax: Axes | None = None) -> Axes:
    """Draw a neuron's potential until it enters the neighbourhood of `stimulus`."""
    ax, neuron = plain_axes(ax), neuron or Neuron()
    orbit, epsilon = trace_values(neuron, stimulus)["potential"].to_numpy(), neuron.epsilon
    near = f"stimulus {stimulus:g} ± {epsilon:g}"
    ax.axhspan(stimulus - epsilon, stimulus + epsilon, fc=_BAND, alpha=0.3, label=near)
    ax.plot(orbit, ".-", color=_CHAOS, lw=1, label="the neuron")
    time = len(orbit) - 1
    ax.plot(time, orbit[-1], "o", color="black", label=f"firing time: {time} ms")
    ax.set(xlabel="time (ms)", ylabel="potential", ylim=(-0.02, 1.02))
    ax.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return legend_beside(ax)


def paper_curves(
    curves: pd.DataFrame, claim: tuple[int, float] | None = None, ax: Axes | None = None
) -> Axes:
    """Draw mean accuracy, with a standard deviation either side of the paper's method and control.

    Parameters
    ----------
    curves : data frame
        From ``mnist_curves`` or ``iris_curves`` in :mod:`neurochaos.evaluation.paper`.
    claim : (rows a class, accuracy), optional
        A published figure to mark.
    ax : matplotlib Axes, optional
    """
    ax = plain_axes(ax)
    ax.set_prop_cycle(color=_PEER_COLOURS)
    for name, curve in curves.groupby("model", sort=False):
        shots, mean, sd = curve["shots"], curve["mean"], curve["sd"]
        if name.startswith(PAPER) or name == CONTROL:
            colour = "black" if name == CONTROL else _CHAOS
            dashes = "-" if name in (PAPER, CONTROL) else "--"
            ax.plot(shots, mean, dashes, color=colour, lw=2.2, label=name, zorder=3)
            ax.fill_between(shots, mean - sd, mean + sd, color=colour, alpha=0.08, lw=0)
        else:
            ax.plot(shots, mean, ".-", lw=1, label=name)
    if claim:
        ax.plot(*claim, "*", color=_CHAOS, ms=14, zorder=4, label=f"published: {claim[1]:.1%}")
    counts = curves["shots"].unique()
    ax.set(xlabel="training examples a class", xticks=counts[:: len(counts) // 12 + 1])
    ax.set_ylabel(f"accuracy, mean of {curves['draws'].max()} draws")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return legend_beside(ax)
