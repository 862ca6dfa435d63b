"""Distances, principal axes and neighbours."""

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced

_MOST_ROWS_FOR_AXES = 1000
_PAIRS_AT_ONCE = 500_000


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The squared distance of each of ``rows`` from each of ``others``."""
    distances = Distances(others)(rows)
    return np.maximum(distances, 0, out=distances)


class Distances:
    """``factor`` times the squared distances (n, n_points) of rows from some fixed points."""

    def __init__(self, points: np.ndarray, factor: float = 1.0) -> None:
        self._points, self._factor = points, factor
        self._squares = np.vecdot(points, points)
        # For narrow rows, two more columns in the product cost less than passes over its result.
        self._terms = None
        if points.shape[1] < 2 * len(points):
            ones = np.ones_like(self._squares)
            self._terms = factor * np.vstack([-2 * points.T, self._squares, ones])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        squares = np.einsum("ij,ij->i", rows, rows)
        if self._terms is not None:
            return np.column_stack([rows, np.ones_like(squares), squares]) @ self._terms
        distances = rows @ self._points.T
        distances *= -2 * self._factor
        distances += self._factor * squares[:, None]
        distances += self._factor * self._squares
        return distances


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances, largest first, and their unit axes (n_axes, d), from a sample of the rows."""
    sample = centred[spaced(len(centred), _MOST_ROWS_FOR_AXES)].astype(np.float64, copy=False)
    wide = sample.shape[1] > len(sample)
    sums, vectors = np.linalg.eigh(sample @ sample.T if wide else sample.T @ sample)
    real = np.flatnonzero(sums > 1e-9 * sums[-1] + 1e-20)[::-1]
    sums, axes = sums[real], vectors.T[real]
    if wide:
        axes = axes @ sample / np.sqrt(sums)[:, None]
    return sums / len(sample), axes.astype(centred.dtype, copy=False)


def neighbours(points: np.ndarray, k: int) -> np.ndarray:
    """For each centred point, the rows of its ``k`` nearest others, in no order."""
    n = len(points)
    points = points.astype(np.float32, copy=False)
    # Partitioning whole rows of distances is slow. So the points are dealt into bins, and only
    # the k bins with the nearest members are searched: they must hold the k nearest points.
    depth = max(1, int(np.sqrt(n / k) / 2))
    n_bins = -(-n // depth)
    padded = np.pad(points, ((0, depth * n_bins - n), (0, 0)))
    to_all = Distances(padded)

    def nearest(rows: slice) -> np.ndarray:
        distances = to_all(points[rows])
        distances[:, n:] = np.inf
        np.fill_diagonal(distances[:, rows], np.inf)
        bins = smallest(distances.reshape(-1, depth, n_bins).min(axis=1), k)
        members = np.hstack([bins + n_bins * level for level in range(depth)])
        best = smallest(np.take_along_axis(distances, members, axis=1), k)
        return np.take_along_axis(members, best, axis=1)

    return np.vstack(run_blocks(nearest, n, n, _PAIRS_AT_ONCE))


def smallest(values: np.ndarray, k: int) -> np.ndarray:
    """The positions of the ``k`` smallest values of each row, in no order."""
    return np.argpartition(values, k - 1, axis=1)[:, :k]


def distances_to(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The squared distance from each point to each of the points in its row of ``others``."""

    def measure(rows: slice) -> np.ndarray:
        steps = points[others[rows]] - points[rows, None]
        return np.vecdot(steps, steps)

    return np.vstack(run_blocks(measure, len(points), others.shape[1] * points.shape[1]))
