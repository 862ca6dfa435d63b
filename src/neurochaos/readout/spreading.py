"""Give every row of the pool class shares, from a few labels and the scores learned from them."""

import numpy as np

from neurochaos.readout.graph import Graph
from neurochaos.readout.settings import Settings
from neurochaos.readout.softmax import softmax

_SHARPNESS = 8.0


def graph_shares(
    graph: Graph,
    rows: np.ndarray,
    targets: np.ndarray,
    scores: np.ndarray,
    potential: np.ndarray,
    settings: Settings,
) -> np.ndarray:
    """Class shares from a model's ``scores`` and the ``potential`` of the labelled ``rows``."""
    weight = settings.graph_weight * np.sqrt(targets.shape[1] / len(targets))
    shares = sharpen(unit_spread(scores) + weight * unit_spread(potential), settings)
    shares[rows] = targets
    for _ in range(settings.smoothing):
        shares = graph.step(shares)
        shares[rows] = targets
    return shares


def sharpen(scores: np.ndarray, settings: Settings) -> np.ndarray:
    """Scores as class shares that are nearly 0 or 1, except where classes are close."""
    if settings.balance:
        scores = scores / (scores.std(axis=0) + 1e-30) ** settings.balance
    return softmax((_SHARPNESS * unit_spread(scores)).astype(np.float32))


def unit_spread(scores: np.ndarray) -> np.ndarray:
    """The scores, scaled so that the mean square length of a row is 1."""
    return scores / (np.sqrt(np.vdot(scores, scores) / len(scores)) + 1e-30)
