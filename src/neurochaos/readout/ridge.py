"""Kernel ridge regression on Nyström landmarks (Williams and Seeger 2001): linear in the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_blocks, run_each
from neurochaos.readout.geometry import Distances, inverse_cholesky, product, solve_in_place

MAX_LANDMARKS = 1000
SCORING_VALUES = 300_000
_BLOCK_VALUES, _CACHED_VALUES, _GRAM_VALUES = 2_000_000, 250_000, 30_000
# Added to the diagonal, where landmarks that nearly coincide would amplify rounding.
_JITTER = 1e-5


@dataclass(frozen=True, eq=False)
class Kernel:
    """``exp(-sharpness * distance**2) + linear * product``, between points and the landmarks."""

    landmarks: np.ndarray
    sharpness: float
    linear: float

    def __call__(self, points: np.ndarray) -> np.ndarray:
        similarity = self.rbf(points)
        if self.linear:
            products = product(points, self.landmarks.T)
            products *= self.linear
            similarity += products
        return similarity

    def rbf(self, points: np.ndarray) -> np.ndarray:
        exponents = self._exponents(points)
        # In single precision, this is five times quicker on most processors, and precise enough.
        return np.exp(exponents, out=exponents, dtype=np.float32)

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
        scores = product(self.kernel.rbf(points), self.coefficients)
        if self.kernel.linear:
            scores += product(points, self._slopes)
        scores += self.intercept
        return scores

    @cached_property
    def _slopes(self) -> np.ndarray:
        landmarks = self.kernel.landmarks
        return landmarks.T @ (self.kernel.linear * self.coefficients).astype(landmarks.dtype)


def penalty_matrix(kernel: Kernel, penalty: float) -> np.ndarray:
    """What a ridge on the kernel's landmarks adds to its normal equations."""
    # In double precision throughout, so that the matrix stays positive definite.
    gram = _gram_matrix(kernel, kernel.landmarks.astype(np.float64))
    gram *= penalty * _variance(gram)
    gram.flat[:: len(gram) + 1] += _JITTER
    return gram


def fit_ridges(
    kernel: Kernel,
    points: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    folds: Sequence[np.ndarray] = (),
) -> list[Ridge]:
    """The ridges that best give weighted points their targets: without each fold, then with all.

    The folds are masks that do not overlap. They cost little, because the products over each
    one's rows are made once and then subtracted from the total.
    """
    if points is kernel.landmarks:
        return _fit_dual(kernel, targets, weights, penalty, folds)
    n, penalties = len(kernel.landmarks), penalty_matrix(kernel, penalty)
    # The kernel can be in single precision. Its products cannot: they would lose the fine detail.
    single = replace(kernel, landmarks=kernel.landmarks.astype(np.float32))
    rest = ~np.any([np.zeros(len(points), dtype=bool), *folds], axis=0)
    # The normal equations and the right-hand sides of each fold's rows, and then of the rest.
    normals = np.zeros((len(folds) + 1, n + 1, n + 1))
    sides = np.zeros((len(folds) + 1, n + 1, targets.shape[1]))

    def add_rows(number: int) -> None:
        chosen = np.flatnonzero([*folds, rest][number])
        for block in row_blocks(len(chosen), n, _BLOCK_VALUES):
            rows = chosen[block]
            roots = np.sqrt(weights[rows])[:, None]
            design = _design(single, points, rows, roots)
            normals[number] += design.T @ design
            sides[number] += ((roots * targets[rows]).T @ design).T

    run_each(add_rows, range(len(folds)), len(points) * n)
    add_rows(len(folds))

    normals[-1, :n, :n] += penalties
    for *of_folds, whole in (normals, sides):
        for of_fold in of_folds:
            whole += of_fold
        for of_fold in of_folds:
            np.subtract(whole, of_fold, out=of_fold)
    systems = list(zip(normals, sides, strict=True))
    solutions = run_each(lambda system: solve_in_place(*system), systems, normals.size)
    return [Ridge(kernel, solution[:n], solution[n]) for solution in solutions]


def _design(kernel: Kernel, points: np.ndarray, rows: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """These rows' kernel values and a 1 for the intercept, times the roots of their weights."""
    design = np.empty((len(rows), len(kernel.landmarks) + 1))

    def fill(block: slice) -> None:
        design[block, :-1], design[block, -1] = kernel(points[rows[block]].astype(np.float32)), 1
        design[block] *= roots[block]

    run_blocks(fill, len(rows), max(design.shape[1], points.shape[1] // 4), _CACHED_VALUES)
    return design


def complete(kernel: Kernel, points: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The targets, with each NaN replaced by the answer of a ridge on the rest of its column.

    Such a value has no residual, so a ridge on all the targets is the one that ignores it.
    """
    if not np.isnan(targets).any():
        return targets
    patterns, numbers = np.unique(np.isnan(targets), axis=1, return_inverse=True)
    targets = np.nan_to_num(targets)
    for number, is_missing in enumerate(patterns.T):
        if is_missing.any() and not is_missing.all():
            columns, known = np.flatnonzero(numbers.ravel() == number), points[~is_missing]
            own = (
                replace(kernel, landmarks=known) if len(known) <= len(kernel.landmarks) else kernel
            )
            values = targets[np.ix_(~is_missing, columns)]
            (ridge,) = fit_ridges(own, known, values, np.ones(len(known)), penalty)
            targets[np.ix_(is_missing, columns)] = ridge.scores(points[is_missing])
    return targets


def _fit_dual(
    kernel: Kernel,
    targets: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    folds: Sequence[np.ndarray],
) -> list[Ridge]:
    """The same ridges in their dual form, when the points are the landmarks.

    Leaving a fold out has a closed form, so one inverse serves them all.
    """
    n, gram = len(targets), _gram_matrix(kernel, kernel.landmarks)
    gram.flat[:: n + 1] += (penalty * _variance(gram) + _JITTER) / weights
    sides = np.column_stack([targets, np.ones(n)])
    if folds:
        root = inverse_cholesky(gram)
        whitened = root @ sides
        # A row is left out by giving it a free term of its own, which least squares then removes.
        terms = (root.compress(fold, axis=1) for fold in folds)
        left = [whitened - own @ np.linalg.solve(own.T @ own, own.T @ whitened) for own in terms]
        solutions = [root.T @ part for part in (*left, whitened)]
    else:
        solutions = [solve_in_place(gram, sides)]

    def with_intercept(solution: np.ndarray) -> Ridge:
        # The intercept has no penalty, which leaves the coefficients a sum of 0.
        intercept = solution[:, :-1].sum(axis=0) / solution[:, -1].sum()
        return Ridge(kernel, solution[:, :-1] - solution[:, -1:] * intercept, intercept)

    return list(map(with_intercept, solutions))


def unit_gram(kernel: Kernel, points: np.ndarray) -> np.ndarray:
    """The kernel among some points, at the scale on which penalties are stated."""
    gram = _gram_matrix(kernel, points)
    return gram / (_variance(gram) + _JITTER)


def _gram_matrix(kernel: Kernel, landmarks: np.ndarray) -> np.ndarray:
    gram = (landmarks @ landmarks.T).astype(np.float64, copy=False)
    halves = gram.diagonal() / 2
    # The products become the kernel in place, as fresh memory costs more than these sums.
    for rows in row_blocks(len(gram), len(gram), _GRAM_VALUES):
        exponents = gram[rows] - halves
        exponents -= halves[rows, None]
        exponents *= 2 * kernel.sharpness
        gram[rows] *= kernel.linear
        gram[rows] += np.exp(exponents, out=exponents)
    return gram


def _variance(gram: np.ndarray) -> float:
    """Penalties are shares of this, so that the kernel's scale does not matter."""
    return gram.diagonal().mean() - gram.mean()
