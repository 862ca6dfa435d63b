"""A kernel ridge on the soft pseudo-labels of all the rows, which carries them to new rows.

Its kernel is the weighted sum of one for each view. The views' weights then change only the
penalty, so the costly products over all rows are made once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.readout.geometry import inverse_cholesky, leading_axes, product
from neurochaos.readout.ridge import SCORING_VALUES, Kernel, Ridge, penalty_matrix
from neurochaos.readout.views import View


@dataclass(frozen=True, eq=False)
class Projection:
    """The principal axes of the inputs from ``start``. Typical rows are 1 apart along them."""

    start: int
    centre: np.ndarray
    axes: np.ndarray

    def place(self, stimuli: np.ndarray) -> np.ndarray:
        inputs = stimuli[:, self.start : self.start + len(self.centre)]
        return product(inputs - self.centre, self.axes.T)


def learn_projection(stimuli: np.ndarray, columns: slice, dimensions: int) -> Projection:
    centre = stimuli[:, columns].mean(axis=0)
    variances, axes = leading_axes(stimuli[:, columns] - centre, dimensions)
    spread = np.sqrt(2 * variances.sum())
    return Projection(columns.start, centre, axes / stimuli.dtype.type(spread))


@dataclass(frozen=True, eq=False)
class PoolRidge:
    """A projection and a ridge for each view that counts. Their scores add up."""

    projections: tuple[Projection, ...]
    ridges: tuple[Ridge, ...]

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        parts = zip(self.projections, self.ridges, strict=True)
        first, *others = (ridge.scores(projection.place(stimuli)) for projection, ridge in parts)
        return sum(others, first)


class PoolSolver:
    """What such ridges need of the rows, shared by all labels and all weights of the views."""

    def __init__(
        self,
        views: Sequence[View],
        projections: Sequence[Projection],
        points: Sequence[np.ndarray],
        n_landmarks: tuple[int, ...],
    ) -> None:
        self.n_landmarks, self._projections, n = n_landmarks, projections, len(points[0])
        self._kernels, self._penalties = [], []
        for view, rows, most in zip(views, points, n_landmarks, strict=True):
            settings = view.settings
            kernel = Kernel(rows[spaced(n, most)], settings.pool_sharpness, settings.pool_linear)
            self._kernels.append(kernel)
            self._penalties.append(penalty_matrix(kernel, settings.pool_penalty * n))
        self._view_of = np.repeat(np.arange(len(views)), list(map(len, self._penalties)))
        self._design = np.empty((n, len(self._view_of)))

        def fill(rows: slice) -> None:
            parts = zip(self._kernels, points, strict=True)
            self._design[rows] = np.hstack([kernel(space[rows]) for kernel, space in parts])

        run_blocks(fill, n, len(self._view_of), SCORING_VALUES)
        self._mean = self._design.mean(axis=0)
        self._design -= self._mean
        self._products = self._design.T @ self._design
        self._latest = (np.empty(0), np.empty(0))

    def solve(self, weights: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """The coefficients that best give each row's class ``shares``, less the classes' means.

        Without the means, a large class does not swallow a small one.
        """
        used, root = weights[self._view_of] > 0, self._root(weights)
        coefficients = np.zeros((len(used), shares.shape[1]))
        coefficients[used] = root.T @ (root @ (shares.T @ self._design).T[used])
        return coefficients

    def fitted(self, coefficients: np.ndarray) -> np.ndarray:
        """The scores that the coefficients give all the rows."""
        return self._design @ coefficients

    def ridge(self, weights: np.ndarray, coefficients: np.ndarray) -> PoolRidge:
        """The same scores, for any rows."""
        projections, ridges = [], []
        for view in np.flatnonzero(weights).tolist():
            block = self._view_of == view
            intercept = -self._mean[block] @ coefficients[block]
            projections.append(self._projections[view])
            ridges.append(Ridge(self._kernels[view], coefficients[block], intercept))
        return PoolRidge(tuple(projections), tuple(ridges))

    def _root(self, weights: np.ndarray) -> np.ndarray:
        latest_weights, root = self._latest
        if not np.array_equal(weights, latest_weights):
            used = weights[self._view_of] > 0
            normal, start = self._products[used][:, used], 0
            for view in np.flatnonzero(weights).tolist():
                block = slice(start, start + len(self._penalties[view]))
                normal[block, block] += self._penalties[view] / weights[view]
                start = block.stop
            root = inverse_cholesky(normal)
            self._latest = weights, root
        return root
