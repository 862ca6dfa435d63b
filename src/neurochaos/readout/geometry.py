"""Distances, principal axes and neighbours."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos._utils.threads import one_openmp_thread

_MOST_ROWS_FOR_AXES = 1000
_PAIRS_AT_ONCE = 10_000_000


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The squared distance of each of ``rows`` from each of ``others``."""
    distances = Ruler(others)(rows)
    return np.maximum(distances, 0, out=distances)


class Ruler:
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


def neighbours(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For each point, its ``k`` nearest others: their squared distances, and their rows."""
    search = NearestNeighbors(n_neighbors=k + 1, algorithm="brute", metric="sqeuclidean")
    points = np.ascontiguousarray(points, dtype=np.float64)
    search.fit(points)

    def nearest(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        with one_openmp_thread():
            return search.kneighbors(points[rows])

    blocks = run_blocks(nearest, len(points), len(points), _PAIRS_AT_ONCE)
    distances, found = (np.vstack(part)[:, 1:] for part in zip(*blocks, strict=True))
    return distances, found
