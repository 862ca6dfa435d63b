"""What can be learned from the rows without their labels, kept for every later fit."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neurochaos.neurons.population import Population
from neurochaos.readout.geometry import neighbours, smallest, squared_distances
from neurochaos.readout.graph import Graph
from neurochaos.readout.pool_ridge import PoolSolver, Projection, learn_projection
from neurochaos.readout.ridge import MAX_LANDMARKS
from neurochaos.readout.views import View, view_columns

_NEIGHBOURS = 10
# Smoothing must not depend on the labels, so its graphs are sized for a usual number of classes.
_SMOOTHING_STEPS, _USUAL_CLASSES = 3, 6
_LANDMARKS_A_CLASS = 8


class Pool:
    """All distinct rows, in any order. Each costly part is built once, when first needed."""

    def __init__(
        self, stimuli: np.ndarray, views: Sequence[View], population: Population | None
    ) -> None:
        self.stimuli, self.views, self.population = stimuli, tuple(views), population
        weights = np.array([view.weight for view in views], dtype=float)
        self.prior_weights = weights / weights.sum()
        self._solver: PoolSolver | None = None

    def __len__(self) -> int:
        return len(self.stimuli)

    def view_distances(self, rows: np.ndarray, smoothed: bool) -> np.ndarray:
        """Squared distances (views, rows, rows), about 1 between typical rows in each view.

        ``smoothed`` first moves each row towards its neighbours in that view. A view whose
        clusters are the classes then shows it from very few labels.
        """
        if smoothed:
            spaces = [points[rows] for points in self._smoothed_points]
        else:
            spaces = [
                _unit_apart(self.stimuli[rows, columns]) for columns in view_columns(self.views)
            ]
        return np.array([squared_distances(points, points) for points in spaces], dtype=float)

    def graph(self, weights: np.ndarray, n_classes: int) -> Graph:
        """Link each row to its nearest when the views have these weights.

        They are chosen among the neighbours that were found once, for all weights and labels.
        """
        found, distances = self._neighbours
        distances = np.tensordot(weights.astype(np.float32), distances, 1)
        # A small class cannot fill a large neighbourhood.
        kept = smallest(distances, int(np.clip(0.3 * len(self) / n_classes, 2, _NEIGHBOURS)))
        return Graph(np.take_along_axis(found, kept, 1), np.take_along_axis(distances, kept, 1))

    def solver(self, n_classes: int) -> PoolSolver:
        """Fits ridges to class shares of all the rows."""
        needed = _LANDMARKS_A_CLASS * n_classes * self.prior_weights / self.prior_weights.max()
        n_landmarks = tuple(
            min(MAX_LANDMARKS, max(view.settings.pool_landmarks, int(least)))
            for view, least in zip(self.views, needed, strict=True)
        )
        if self._solver is None or self._solver.n_landmarks != n_landmarks:
            self._solver = PoolSolver(self.views, self.projections, self.points, n_landmarks)
        return self._solver

    @property
    def solver_bytes(self) -> int:
        """About how much memory the `solver` takes."""
        return 8 * len(self) * sum(view.settings.pool_landmarks for view in self.views)

    @cached_property
    def points(self) -> list[np.ndarray]:
        """The rows on the principal axes of each view."""
        return [np.ascontiguousarray(axes.place(self.stimuli)) for axes in self.projections]

    @cached_property
    def projections(self) -> list[Projection]:
        return [
            learn_projection(self.stimuli, columns, view.settings.dimensions)
            for view, columns in zip(self.views, view_columns(self.views), strict=True)
        ]

    @cached_property
    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        mixes = [self.prior_weights] if len(self.views) > 1 else []
        return neighbours(self.points, mixes, min(_NEIGHBOURS, len(self) - 1))

    @cached_property
    def _smoothed_points(self) -> list[np.ndarray]:
        smoothed = []
        for points, alone in zip(self.points, np.eye(len(self.views)), strict=True):
            graph = self.graph(alone, _USUAL_CLASSES)
            for _ in range(_SMOOTHING_STEPS):
                points = graph.step(points)
            smoothed.append(_unit_apart(points))
        return smoothed


def _unit_apart(points: np.ndarray) -> np.ndarray:
    centred = points - points.mean(axis=0)
    return centred / (np.sqrt(2 * np.vecdot(centred, centred).mean()) + 1e-30)
