"""What can be learned from the rows without their labels, kept for every later fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.neurons.population import Population
from neurochaos.readout.geometry import distances_to, neighbours, principal_axes, smallest
from neurochaos.readout.graph import Graph
from neurochaos.readout.ridge import MAX_LANDMARKS, Kernel, RidgeSolver
from neurochaos.readout.views import View, view_columns

_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Projection:
    """A view's stimuli on their principal axes, where typical rows are a distance of 1 apart."""

    centre: np.ndarray
    axes: np.ndarray

    def place(self, stimuli: np.ndarray) -> np.ndarray:
        return (stimuli - self.centre) @ self.axes.T


class Pool:
    """All distinct rows, in any order. Each costly part is built once, when first needed."""

    def __init__(
        self, stimuli: np.ndarray, views: Sequence[View], population: Population | None
    ) -> None:
        self.stimuli, self.views, self.population = stimuli, tuple(views), population
        self.settings = max(views, key=lambda view: view.weight).settings
        self.weights = np.array([view.weight for view in views]) / sum(v.weight for v in views)
        self._solvers: dict[int, RidgeSolver] = {}

    def __len__(self) -> int:
        return len(self.stimuli)

    @cached_property
    def projections(self) -> tuple[Projection, ...]:
        return tuple(
            _learn_projection(self.stimuli[:, columns], view.settings.dimensions, weight)
            for view, columns, weight in zip(
                self.views, view_columns(self.views), self.weights, strict=True
            )
        )

    def graph(self, n_classes: int) -> Graph:
        """Link each row to the nearest of the neighbours that were found once for all fits."""
        nearest, distances = self._neighbours
        # A small class cannot fill a large neighbourhood.
        k = int(np.clip(0.3 * len(self) / n_classes, 2, _NEIGHBOURS))
        kept = smallest(distances, k)
        return Graph(np.take_along_axis(nearest, kept, 1), np.take_along_axis(distances, kept, 1))

    def solver(self, n_classes: int) -> RidgeSolver:
        """Fits a ridge to class shares of all the rows."""
        settings, n = self.settings, len(self)
        n_landmarks = min(MAX_LANDMARKS, max(settings.pool_landmarks, 8 * n_classes))
        if n_landmarks not in self._solvers:
            kernel = Kernel(self._points[spaced(n, n_landmarks)], settings.pool_sharpness, linear=0)
            solver = RidgeSolver(kernel, self._points, np.ones(n), settings.pool_penalty * n)
            self._solvers = {n_landmarks: solver}
        return self._solvers[n_landmarks]

    @cached_property
    def _points(self) -> np.ndarray:
        return project(self.projections, self.views, self.stimuli)

    @cached_property
    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        nearest = neighbours(self._points, min(_NEIGHBOURS, len(self) - 1))
        return nearest, distances_to(self._points, nearest)


def project(
    projections: Sequence[Projection], views: Sequence[View], stimuli: np.ndarray
) -> np.ndarray:
    """Rows on the principal axes of every view."""
    parts = zip(projections, view_columns(views), strict=True)
    return np.hstack([projection.place(stimuli[:, columns]) for projection, columns in parts])


def _learn_projection(stimuli: np.ndarray, dimensions: int, weight: float) -> Projection:
    centre = stimuli.mean(axis=0)
    variances, axes = principal_axes(stimuli - centre)
    spread = np.sqrt(2 * variances[:dimensions].sum() / weight)
    return Projection(centre, axes[:dimensions] / stimuli.dtype.type(spread))
