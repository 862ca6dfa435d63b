"""Distances, principal axes and neighbours."""

from collections.abc import Callable, Sequence

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_blocks, spaced
from neurochaos._utils.threads import one_blas_thread

_MOST_ROWS_FOR_AXES = 1000
_OVERSAMPLING, _POWER_ITERATIONS = 16, 2
_PAIRS_AT_ONCE = 500_000
_MOST_ITERATIONS = 100
_CHOLESKY_BLOCK = 48
_FAR = 1e30  # not infinity, which a weight of 0 would turn into NaN


def product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """``rows @ matrix``, laid out in memory as the rows are.

    Narrow inputs come column by column, because NumPy is slow along short rows.
    """
    shape, dtype = (len(rows), matrix.shape[1]), np.result_type(rows, matrix)
    return np.matmul(rows, matrix, out=np.empty_like(rows, dtype, shape=shape))


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The squared distance of each of ``rows`` from each of ``others``."""
    distances = Distances(others)(np.ascontiguousarray(rows))
    return np.maximum(distances, 0, out=distances)


class Distances:
    """``factor`` times the squared distances (n, n_points) of rows from some fixed points.

    ``offset`` is first added to each squared distance.
    """

    def __init__(self, points: np.ndarray, factor: float = 1.0, offset: float = 0.0) -> None:
        self._points, self._factor = points, factor
        self._squares = np.vecdot(points, points) + offset
        # For narrow rows, two more columns in the product cost less than passes over its result.
        self._terms = None
        if points.shape[1] < 2 * len(points):
            ones = np.ones_like(self._squares)
            self._terms = factor * np.vstack([-2 * points.T, self._squares, ones])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        squares = np.einsum("ij,ij->i", rows, rows)
        if self._terms is not None:
            extended = np.empty_like(rows, shape=(len(rows), rows.shape[1] + 2))
            extended[:, :-2], extended[:, -2], extended[:, -1] = rows, 1, squares
            return product(extended, self._terms)
        distances = product(rows, self._points.T)
        distances *= -2 * self._factor
        distances += self._factor * squares[:, None]
        distances += self._factor * self._squares
        return distances


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances, largest first, and their unit axes (n_axes, d), from a sample of the rows."""
    sample = centred[spaced(len(centred), _MOST_ROWS_FOR_AXES)]
    wide = sample.shape[1] > len(sample)
    sums, vectors = np.linalg.eigh(sample @ sample.T if wide else sample.T @ sample)
    rounding = max(1e-9, 10 * np.finfo(sample.dtype).eps) * sums[-1] + 1e-20
    real = np.flatnonzero(sums > rounding)[::-1]
    sums, axes = sums[real], vectors.T[real]
    if wide:
        axes = axes / np.sqrt(sums)[:, None] @ sample
    return sums / len(sample), axes


def leading_axes(centred: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The first ``most`` of the ``principal_axes``; of many, by randomised subspace iteration."""
    sample = centred[spaced(len(centred), _MOST_ROWS_FOR_AXES)]
    if min(sample.shape) <= 4 * most:
        variances, axes = principal_axes(sample)
        return variances[:most], axes[:most]
    # Each product with the covariance turns the basis towards them (Halko et al. 2011).
    shape = (sample.shape[1], most + _OVERSAMPLING)
    basis = np.random.default_rng(0).standard_normal(shape, dtype=sample.dtype)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(sample.T @ (sample @ basis))
    variances, axes = principal_axes(sample @ basis)
    return variances[:most], axes[:most] @ basis.T


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of their span. For long columns, this is several times quicker than QR."""
    precise = columns.astype(np.float64, copy=False)
    sums, vectors = np.linalg.eigh(precise.T @ precise)
    scales = np.where(sums > 1e-14 * sums[-1], sums, np.inf) ** -0.5
    return (precise @ (vectors * scales)).astype(columns.dtype, copy=False)


def neighbours(
    spaces: Sequence[np.ndarray], mixes: Sequence[np.ndarray], k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's ``k`` nearest others in each of the ``spaces``, and in each of their ``mixes``.

    A space has a centred point for every row. A mix weighs the spaces' squared distances. Returns
    the rows found (n, found), and their squared distances in each space (spaces, n, found). Where
    a row is found twice, the second distance is huge.
    """
    n = len(spaces[0])
    depth = max(1, int(np.sqrt(n / k) / 2))
    padding = ((0, -n % depth), (0, 0))
    spaces = [np.ascontiguousarray(points, dtype=np.float32) for points in spaces]
    measures = [Distances(np.pad(points, padding)) for points in spaces]

    def search(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        blocks = [measure(points[rows]) for measure, points in zip(measures, spaces, strict=True)]
        for block in blocks:
            block[:, n:] = _FAR
            np.fill_diagonal(block[:, rows], _FAR)
        mixed = [np.tensordot(mix.astype(np.float32), blocks, 1) for mix in mixes]
        found = np.sort(np.hstack([_smallest_by_bins(b, k, depth) for b in [*blocks, *mixed]]))
        distances = np.array([np.take_along_axis(block, found, axis=1) for block in blocks])
        distances[:, np.diff(found, prepend=-1) == 0] = _FAR
        return found, np.maximum(distances, 0)

    found, distances = zip(*run_blocks(search, n, n, _PAIRS_AT_ONCE), strict=True)
    return np.vstack(found), np.concatenate(distances, axis=1)


def smallest(values: np.ndarray, k: int) -> np.ndarray:
    """The positions of the ``k`` smallest values of each row, in no order."""
    return np.argpartition(values, k - 1, axis=1)[:, :k]


def greatest(values: np.ndarray, k: int) -> np.ndarray:
    """The positions of the ``k`` greatest values, in order. Of equal ones, the first are taken."""
    if k >= len(values):
        return np.arange(len(values))
    least = np.partition(values, -k)[-k]
    chosen = values > least
    chosen[np.flatnonzero(values == least)[: k - chosen.sum()]] = True
    return np.flatnonzero(chosen)


def _smallest_by_bins(values: np.ndarray, k: int, depth: int) -> np.ndarray:
    """As ``smallest``, but quicker on long rows.

    The values are dealt into bins of ``depth``. The ``k`` bins with the smallest least values must
    hold the ``k`` smallest of all, so only they are searched.
    """
    n_bins = values.shape[1] // depth
    bins = smallest(values.reshape(-1, depth, n_bins).min(axis=1), k)
    members = (bins[:, None] + n_bins * np.arange(depth)[:, None]).reshape(len(values), -1)
    best = smallest(np.take_along_axis(values, members, axis=1), k)
    return np.take_along_axis(members, best, axis=1)


def conjugate_gradients(
    times: Callable[[np.ndarray], np.ndarray], targets: np.ndarray, tolerance: float = 0.05
) -> np.ndarray:
    """Nearly solve a well-conditioned, positive definite system, for each column of targets.

    ``times(rows)`` is ``rows @ matrix``. SciPy has this for one column, and is slow to import.
    """
    residuals = targets.T.copy()
    solutions, directions = np.zeros_like(residuals), residuals.copy()
    squares = np.vecdot(residuals, residuals)[:, None]
    enough = tolerance**2 * squares
    for _ in range(_MOST_ITERATIONS):
        if (squares <= enough).all():
            break
        images = times(directions)
        lengths = squares / (np.vecdot(directions, images)[:, None] + 1e-30)
        solutions += lengths * directions
        residuals -= lengths * images
        before, squares = squares, np.vecdot(residuals, residuals)[:, None]
        directions = residuals + squares / (before + 1e-30) * directions
    return solutions.T


@one_blas_thread()
def solve_in_place(matrix: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Solve a positive definite system by blocked Cholesky factorisation, which overwrites it.

    That is half the work of NumPy's LU, and SciPy takes too long to import.
    """
    if len(matrix) <= 4 * _CHOLESKY_BLOCK:
        return np.linalg.solve(matrix, sides)
    blocks, inverses, solution = row_blocks(len(matrix), 1, _CHOLESKY_BLOCK), [], sides.copy()
    for block in blocks:
        above, rows = matrix[: block.start, block.start :], matrix[block, block.start :]
        size = len(rows)
        left = rows - above[:, :size].T @ above
        inverses.append(inverse_cholesky(left[:, :size]))
        np.matmul(inverses[-1], left, out=rows)
        known = above[:, :size].T @ solution[: block.start]
        solution[block] = inverses[-1] @ (solution[block] - known)
    for block, inverse in zip(blocks[::-1], inverses[::-1], strict=True):
        known = matrix[block, block.stop :] @ solution[block.stop :]
        solution[block] = inverse.T @ (solution[block] - known)
    return solution


def inverse_cholesky(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a positive definite matrix's Cholesky factor: ``root.T @ root`` inverts it."""
    return _invert_lower(np.linalg.cholesky(matrix))


def _invert_lower(lower: np.ndarray) -> np.ndarray:
    # NumPy's inverse cannot use the triangle of zeros. By halves, it takes a third of the time.
    if len(lower) <= 64:
        return np.linalg.inv(lower)
    half, inverse = len(lower) // 2, np.zeros_like(lower)
    first = inverse[:half, :half] = _invert_lower(lower[:half, :half])
    second = inverse[half:, half:] = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse
