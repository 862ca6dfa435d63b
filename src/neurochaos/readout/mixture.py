"""A semi-supervised Gaussian mixture, with a component for each class and a tied covariance.

Where that model is true, the unlabelled rows show the best boundaries almost exactly. Where it
is false, the components settle on other clusters, and labelled rows fall into the wrong ones.
"""

import math
from dataclasses import dataclass

import numpy as np

from neurochaos.readout.geometry import product
from neurochaos.readout.pool_ridge import Projection
from neurochaos.readout.softmax import softmax

_ROUNDS, _FREE_ROUNDS = 20, 2
_SETTLED = 5e-4
_LABEL_WEIGHT = 3
# The share of the mean variance that is added in every direction.
_FLOOR = 0.005
# At one label a class, each such share of them in the wrong component divides the odds by e.
_TOLERATED_MISSES = 0.15
_LEAST_ODDS = 0.02


@dataclass(frozen=True, eq=False)
class Mixture:
    """Class probabilities whose logarithms are linear. They have the part ``share`` in scores."""

    projection: Projection
    intercept: np.ndarray
    share: float

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        return softmax(self.projection.place(stimuli) + self.intercept) - 1 / len(self.intercept)


def learn_mixture(
    projection: Projection, points: np.ndarray, shares: np.ndarray, n_labelled: int, odds: float
) -> Mixture | None:
    """Refine the points' class ``shares`` by expectation-maximisation; None if the labels object.

    The labelled points come first, and their shares are their labels.
    """
    if not points.size:
        return None
    # Column by column, as NumPy is slow along short rows.
    points, targets = points.astype(np.float64, order="F"), shares[:n_labelled]
    weights = np.where(np.arange(len(points)) < n_labelled, _LABEL_WEIGHT, 1)
    discriminant = _Discriminant(points, weights)
    for _ in range(_ROUNDS):
        slopes, intercept = discriminant.fit(shares)
        before, shares = shares, softmax(product(points, slopes) + intercept)
        shares[:n_labelled] = targets
        if np.abs(shares - before).sum() < _SETTLED * len(points):
            break
    # The test: are the labelled rows in their own components once nothing holds them there?
    discriminant = _Discriminant(points, np.ones(len(points)))
    for _ in range(_FREE_ROUNDS):
        free_slopes, free_intercept = discriminant.fit(shares)
        shares = softmax(product(points, free_slopes) + free_intercept)
    misses = 1 - np.vdot(shares[:n_labelled], targets) / n_labelled
    tolerated = _TOLERATED_MISSES * math.sqrt(shares.shape[1] / n_labelled)
    # In more dimensions, components can more easily pass that test by chance.
    odds *= math.exp(-misses / tolerated) / math.sqrt(points.shape[1])
    if odds < _LEAST_ODDS:
        return None
    linear = Projection(projection.start, projection.centre, slopes.T @ projection.axes)
    return Mixture(linear, intercept, odds / (1 + odds))


class _Discriminant:
    """Linear discriminant analysis of fixed, weighted points, with the classes equally likely."""

    def __init__(self, points: np.ndarray, weights: np.ndarray) -> None:
        self._weights = weights / weights.sum()
        self._weighted = points.T * self._weights
        self._moments = self._weighted @ points
        self._moments.flat[:: len(self._moments) + 1] += _FLOOR * self._moments.diagonal().mean()

    def fit(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = self._weighted @ shares
        means = sums / (self._weights @ shares + 1e-12)
        slopes = np.linalg.solve(self._moments - sums @ means.T, means)
        return slopes, -0.5 * np.vecdot(means.T, slopes.T)
