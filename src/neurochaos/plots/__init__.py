"""Plots for notebooks: of a fitted model, of the paper and of tuning."""

from neurochaos.plots.paper import architecture, neuron_map, paper_curves, trace
from neurochaos.plots.results import class_counts, class_map, importances, learning_curves
from neurochaos.plots.tuning import epsilon_curve, q_b_map

__all__ = [
    "architecture",
    "class_counts",
    "class_map",
    "epsilon_curve",
    "importances",
    "learning_curves",
    "neuron_map",
    "paper_curves",
    "q_b_map",
    "trace",
]
