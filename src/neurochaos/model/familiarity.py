"""Novelty detection, by the distance to the nearest neighbour among the examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.readout.geometry import Distances, squared_distances

_ORDINARY_SHARE = 0.96
_CAUTION = 3.1
_MOST_ROWS, _MOST_VALUES = 1000, 2_000_000
# Squared distances, as multiples of the limit and of the upper quartile.
_CHAIN_LINK, _GROSS_OUTLIER = 4, 100
_FIRST_LOOK = 32
_WIDENING = 0.35  # as a power of how far the limit is beyond the usual distance


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A row is familiar within the squared distance ``limit`` of some landmark.

    ``usual`` is the median of such distances among ordinary rows.
    """

    landmarks: np.ndarray
    limit: float
    usual: float

    def widened(self) -> "Familiarity":
        """With a limit that hardly any ordinary row passes, however widely their distances vary."""
        return replace(self, limit=self.limit * (self.limit / self.usual) ** _WIDENING)

    def unfamiliar(self, inputs: np.ndarray) -> np.ndarray:
        first, *later = self._stages
        points = as_points(inputs)
        far = np.flatnonzero(~(first(points) <= self.limit).any(axis=1))
        for distances in later:
            far = far[~(distances(points[far]) <= self.limit).any(axis=1)]
        flags = np.zeros(len(inputs), dtype=bool)
        flags[far] = True
        return flags

    @cached_property
    def _stages(self) -> list[Distances]:
        # Most rows are near one of the first few landmarks, and need no more.
        stages = np.split(self.landmarks, [_FIRST_LOOK, 4 * _FIRST_LOOK, 12 * _FIRST_LOOK])
        return [Distances(landmarks) for landmarks in stages if len(landmarks)]


def learn_familiarity(
    inputs: np.ndarray, labelled_rows: np.ndarray, units: np.ndarray
) -> Familiarity:
    """Learn how far ordinary rows lie from their nearest independent neighbour.

    An unlabelled row becomes a landmark only if it is
    ordinary itself, and a chain of near rows leads from it to a label. Few rows understate how
    far new ones will lie, so the limit is wider for them.
    """
    return familiarity_learner(inputs, labelled_rows, units)()


def familiarity_learner(
    inputs: np.ndarray, labelled_rows: np.ndarray, units: np.ndarray
) -> Callable[[], Familiarity]:
    """`learn_familiarity` as a call for later, which keeps only the rows that it will need."""
    most = int(np.clip(_MOST_VALUES // inputs.shape[1], 200, _MOST_ROWS))
    others = np.delete(np.arange(len(inputs)), labelled_rows)
    others = others[spaced(len(others), most)]
    rows = np.concatenate([labelled_rows[spaced(len(labelled_rows), most)], others])
    labelled = np.arange(len(rows)) < len(rows) - len(others)
    return partial(_learn, inputs[rows], labelled, units[rows] if np.ptp(units[rows]) else rows)


def _learn(inputs: np.ndarray, labelled: np.ndarray, units: np.ndarray) -> Familiarity:
    points = as_points(inputs)
    distances = squared_distances(points, points)
    nearest = np.where(units[:, None] == units, np.inf, distances).min(axis=1)
    n_units = len(np.unique(units))
    usual = nearest[labelled | (nearest <= _GROSS_OUTLIER * np.quantile(nearest, 0.75))]
    limit = float(np.quantile(usual, _ORDINARY_SHARE) * np.exp(_CAUTION / n_units))
    if not labelled.all():
        points = points[
            labelled | (_chained(distances <= _CHAIN_LINK * limit, labelled) & (nearest <= limit))
        ]
    # Shuffled, so that the first few stand for all.
    points = points[np.random.default_rng(0).permutation(len(points))]
    return Familiarity(points, limit, max(float(np.median(usual)), limit / _GROSS_OUTLIER, 1e-30))


def _chained(near: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The rows that a breadth-first search over ``near`` reaches from ``starts``."""
    # SciPy's connected_components would first make `near` sparse, which costs more than all this.
    reached, newest = starts.copy(), starts
    while newest.any():
        newest = near[newest].any(axis=0) & ~reached
        reached |= newest
    return reached


def as_points(inputs: np.ndarray) -> np.ndarray:
    """Rows in the space where their distances tell whether they are familiar."""
    # Unlike the tanh that makes stimuli, this never stops growing, so a wild value stays visible.
    # It is arcsinh, which NumPy computes four times more slowly.
    sizes = np.minimum(np.abs(inputs), 1e15).astype(np.float32)
    return np.copysign(np.log(sizes + np.sqrt(sizes * sizes + 1)), inputs)
