"""Kernel ridge regression on landmarks, so that its cost is linear in the rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.readout.geometry import Distances

MAX_LANDMARKS = 1000
SCORING_VALUES = 300_000
_BLOCK_VALUES = 2_000_000
_JITTER = 1e-5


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


def kernel_matrix(kernel: Kernel, points: np.ndarray) -> np.ndarray:
    """The kernel of each point with each landmark, in double precision."""
    matrix = np.empty((len(points), len(kernel.landmarks)))
    for rows in row_blocks(len(points), len(kernel.landmarks), SCORING_VALUES):
        matrix[rows] = kernel(points[rows])
    return matrix


def penalty_matrix(kernel: Kernel, penalty: float) -> np.ndarray:
    """What a ridge on the kernel's landmarks adds to its normal equations."""
    exact = replace(kernel, landmarks=kernel.landmarks.astype(np.float64))
    among = exact(exact.landmarks)
    # The penalty is a share of the kernel's variance, so the kernel's scale does not matter.
    among *= penalty * (among.diagonal().mean() - among.mean())
    # Landmarks that nearly coincide would otherwise amplify rounding.
    among.flat[:: len(among) + 1] += _JITTER
    return among


def fit_ridge(
    kernel: Kernel, points: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> Ridge:
    """The ridge that best gives the points their targets. Each point has a weight."""
    n = len(kernel.landmarks)
    if points is kernel.landmarks:  # then the dual form is exact, and needs no normal equations
        among = kernel(points).astype(np.float64)
        variance = among.diagonal().mean() - among.mean()
        system = np.ones((n + 1, n + 1))
        system[:n, :n], system[n, n] = among + np.diag((penalty * variance + _JITTER) / weights), 0
        solution = np.linalg.solve(system, np.vstack([targets, np.zeros_like(targets[0])]))
        return Ridge(kernel, solution[:n], solution[n])
    # The last coefficient is the intercept, which has no penalty.
    normal = np.pad(penalty_matrix(kernel, penalty), (0, 1))
    moments = np.zeros((n + 1, targets.shape[1]))
    for rows in row_blocks(len(points), n, _BLOCK_VALUES):
        roots = np.sqrt(weights[rows])[:, None]
        design = np.hstack([kernel(points[rows]) * roots, roots])
        normal += design.T @ design
        moments += design.T @ (roots * targets[rows])
    solution = np.linalg.solve(normal, moments)
    return Ridge(kernel, solution[:n], solution[n])
