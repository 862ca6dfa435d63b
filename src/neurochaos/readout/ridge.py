"""Kernel ridge regression on landmarks, so that its cost is linear in the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.readout.geometry import Distances

MAX_LANDMARKS = 1000
SCORING_VALUES = 300_000
_BLOCK_VALUES = 2_000_000


@dataclass(frozen=True, eq=False)
class Kernel:
    """``exp(-sharpness * distance**2) + linear * product``, between points and the landmarks."""

    landmarks: np.ndarray
    sharpness: float
    linear: float

    def __call__(self, points: np.ndarray) -> np.ndarray:
        similarity = self.curved(points)
        if self.linear:
            similarity += self.linear * (points @ self.landmarks.T)
        return similarity

    def curved(self, points: np.ndarray) -> np.ndarray:
        exponents = self._exponents(points)
        return np.exp(exponents, out=exponents)

    @cached_property
    def _exponents(self) -> Distances:
        return Distances(self.landmarks, -self.sharpness)


@dataclass(frozen=True, eq=False)
class Ridge:
    """Class scores that are linear in the kernel."""

    kernel: Kernel
    coefficients: np.ndarray
    intercept: np.ndarray

    def scores(self, points: np.ndarray) -> np.ndarray:
        scores = self.kernel.curved(points) @ self.coefficients
        if self.kernel.linear:
            scores += points @ self._slopes
        scores += self.intercept
        return scores

    @cached_property
    def _slopes(self) -> np.ndarray:
        return self.kernel.landmarks.T @ (self.kernel.linear * self.coefficients)


def _design(kernel: Kernel, points: np.ndarray) -> np.ndarray:
    design = np.empty((len(points), len(kernel.landmarks)))
    for rows in row_blocks(len(points), len(kernel.landmarks), SCORING_VALUES):
        design[rows] = kernel(points[rows])
    return design


class RidgeSolver:
    """What a ridge needs of its points, kept so that many sets of targets can share it."""

    def __init__(
        self, kernel: Kernel, points: np.ndarray, weights: np.ndarray, penalty: float
    ) -> None:
        self._kernel, self._weights = kernel, weights
        among = kernel(kernel.landmarks).astype(np.float64)
        self._design = among.copy() if points is kernel.landmarks else _design(kernel, points)
        self._mean = weights @ self._design / weights.sum()
        self._design -= self._mean
        # The penalty is a share of the kernel's variance, so the kernel's scale does not matter.
        variance = among.diagonal().mean() - among.mean()
        self._normal = penalty * variance * among
        for rows in row_blocks(len(points), len(among), _BLOCK_VALUES):
            weighted = self._design[rows] * np.sqrt(weights[rows])[:, None]
            self._normal += weighted.T @ weighted
        # Landmarks that nearly coincide would otherwise amplify rounding.
        self._normal.flat[:: len(among) + 1] += 100 * np.finfo(points.dtype).eps + 1e-8

    def solve(self, targets: np.ndarray) -> Ridge:
        """The ridge that best gives these scores (n, n_classes)."""
        weighted = targets * self._weights[:, None]
        coefficients = np.linalg.solve(self._normal, self._design.T @ weighted)
        intercept = weighted.sum(axis=0) / self._weights.sum() - self._mean @ coefficients
        return Ridge(self._kernel, coefficients, intercept)

    def fitted(self, ridge: Ridge) -> np.ndarray:
        """The scores that a ridge from ``solve`` gives the points."""
        return self._design @ ridge.coefficients + (
            self._mean @ ridge.coefficients + ridge.intercept
        )
