"""A ridge with a rough kernel, which finds the thresholds and interactions of a table's columns.

Two stimuli share fewer firing times in proportion to their distance, so the squared distance
between a population's responses is nearly an L1 distance. The kernel is Laplace's on those
responses, and costs one matrix product. Each input is weighted by the mean squared gradient of a
first fit, as in a recursive feature machine (Radhakrishnan et al. 2024).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos.neurons.population import Population
from neurochaos.readout.folds import stratified_sample
from neurochaos.readout.geometry import Distances, conjugate_gradients, greatest
from neurochaos.readout.linear import sums_of_squares

_ROWS_FOR_GRADIENTS = 250
_INPUTS_TRIED, _INPUTS_KEPT = 96, 32
_SHARPNESS, _PENALTY = 2.5, 0.15
# Points are whole numbers, this many to the kernel's bandwidth. Their products are then exact, so
# no root magnifies a rounding, and a row's scores do not depend on the rows beside it.
_GRID = 256
# Added to squared distances, so that the kernel has a gradient where rows coincide.
_BLUR = _GRID**2 // 128
# The power of the F statistic in an input's first weight, and what chance adds to the statistic.
_RELEVANCE_POWER, _LEAST_RELEVANCE = 0.6, 1.5
# The neurons' drive mixes the stimulus with its rank, both from -1 to 1, in one byte.
_STIMULUS_GAIN, _RANK_GAIN, _LEVELS, _QUANTILES = 0.65, 0.4, 256, 32


@dataclass(frozen=True, eq=False)
class Ranks:
    """Some ``inputs``, with quantiles (inputs, quantiles) of their stimuli and the ranks there."""

    inputs: np.ndarray
    quantiles: np.ndarray
    ranks: np.ndarray

    def levels(self, stimuli: np.ndarray) -> np.ndarray:
        """The drive (rows, inputs). Ranks open up the ranges in which many rows crowd."""
        columns = stimuli.T[self.inputs]
        ranks = np.array(list(map(np.interp, columns, self.quantiles, self.ranks)))
        drive = np.clip(_STIMULUS_GAIN * columns + _RANK_GAIN * ranks, -1, 1)
        return np.rint((drive.T + 1) * ((_LEVELS - 1) / 2)).astype(np.uint8, order="C")

    def select(self, places: np.ndarray) -> "Ranks":
        return Ranks(self.inputs[places], self.quantiles[places], self.ranks[places])


def learn_ranks(stimuli: np.ndarray, inputs: np.ndarray) -> Ranks:
    """Learn from some rows, without their labels. Equal stimuli share their mean rank."""
    columns = np.sort(stimuli.T[inputs])
    quantiles = columns[:, np.linspace(0, len(stimuli) - 1, _QUANTILES).astype(int)]
    below_and_up_to = [
        column.searchsorted(knots) + column.searchsorted(knots, "right")
        for column, knots in zip(columns, quantiles, strict=True)
    ]
    return Ranks(inputs, quantiles, np.array(below_and_up_to) / len(stimuli) - 1)


def level_responses(population: Population | None) -> np.ndarray:
    """The response (levels, components) to each level. With no neurons, it is the drive itself."""
    drive = np.linspace(-1, 1, _LEVELS, dtype=np.float32)[:, None]
    return drive if population is None else population.respond(drive)[:, 0]


@dataclass(frozen=True, eq=False)
class RoughRidge:
    """Scores that are linear in the kernel.

    The ``landmarks`` are levels, and ``importances`` are the inputs' shares of their distances.
    """

    ranks: Ranks
    responses: np.ndarray
    gains: np.ndarray
    importances: np.ndarray
    landmarks: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        points = _points(self.ranks.levels(stimuli), self.responses, self.gains)
        return _kernel(_roots(self._distances(points))) @ self.coefficients + self.intercept

    @cached_property
    def _distances(self) -> Distances:
        return Distances(_points(self.landmarks, self.responses, self.gains), _GRID**-2, _BLUR)


def fit_rough_ridge(
    ranks: Ranks,
    responses: np.ndarray,
    levels: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> RoughRidge:
    """The ridge that best gives weighted rows, at these ``levels``, any real-valued targets."""
    intercept = weights @ targets / weights.sum()
    centred = (targets - intercept).astype(np.float32)
    penalties = (_PENALTY * weights.mean() / weights).astype(np.float32)

    relevance = _relevance(levels, targets) ** _RELEVANCE_POWER
    tried = greatest(relevance, _INPUTS_TRIED)
    rows = stratified_sample(targets, _ROWS_FOR_GRADIENTS)
    sample = levels[rows][:, tried]
    gains, _ = _gains(sample, responses, relevance[tried])
    squares = _squared_gradients(_points(sample, responses, gains), centred[rows], penalties[rows])
    # A gradient along a point's coordinate, times the gain, is the gradient along the response.
    relevance = gains**2 * squares.reshape(len(tried), -1).sum(axis=1) + 1e-30

    kept = greatest(relevance, _INPUTS_KEPT)
    landmarks = levels.take(tried[kept], axis=1)
    gains, importances = _gains(landmarks, responses, relevance[kept])
    points = _points(landmarks, responses, gains)
    coefficients = _solve(_kernel(_reach(points)), penalties, centred)
    return RoughRidge(
        ranks.select(tried[kept]), responses, gains, importances, landmarks, coefficients, intercept
    )


def _relevance(levels: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """How well each input or its square predicts the targets: an F statistic for any targets."""
    drive = levels.astype(np.float32)
    drive -= drive.mean(axis=0)
    drive /= _LEVELS / 2
    squares = drive**2 - np.mean(drive**2, axis=0)
    explained, total = np.add(sums_of_squares(drive, targets), sums_of_squares(squares, targets))
    share = explained / (total + 1e-12)
    return (len(drive) * share + _LEAST_RELEVANCE) / (1.05 - share) * (total > 0)


def _squared_gradients(
    points: np.ndarray, targets: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """For each coordinate, the sum over the rows of the fitted function's squared gradient.

    Each row's gradient is that of its own targets' scores, so many classes cost no more than two.
    """
    reach = _reach(points)
    kernel = _kernel(reach.copy())
    pulls = targets @ _solve(kernel, penalties, targets).T
    pulls *= kernel
    pulls /= reach
    np.fill_diagonal(pulls, 0)
    gradients = pulls @ points - pulls.sum(axis=1)[:, None] * points
    return np.einsum("ij,ij->j", gradients, gradients)


def _gains(
    levels: np.ndarray, responses: np.ndarray, relevance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gains at which typical rows are 1 apart, and each input's share of that distance."""
    n_inputs = levels.shape[1]
    counts = np.bincount((levels + _LEVELS * np.arange(n_inputs)).ravel(), None, _LEVELS * n_inputs)
    shares = counts.reshape(n_inputs, _LEVELS) / len(levels)
    variances = shares @ np.sum(responses**2, axis=1) - np.sum((shares @ responses) ** 2, axis=1)
    # Rounding leaves an input that never varies a little variance, which must not be magnified.
    parts = relevance / (relevance.max() or 1) * (variances > 1e-6)
    total = parts @ variances or 1
    return np.sqrt(parts / (2 * total)).astype(np.float32), parts * variances / total


def _points(levels: np.ndarray, responses: np.ndarray, gains: np.ndarray) -> np.ndarray:
    points = responses.take(levels, axis=0).reshape(len(levels), -1)
    points *= np.repeat(gains * (_SHARPNESS * _GRID), responses.shape[1])
    return np.rint(points, out=points)


def _reach(points: np.ndarray) -> np.ndarray:
    """The points' distances from each other, in units of the kernel's bandwidth."""
    squares = points @ points.T  # NumPy makes only half of a symmetric product
    halves = squares.diagonal() / 2 + _BLUR / 4
    squares -= halves
    squares -= halves[:, None]
    squares *= -2 * _GRID**-2
    return _roots(squares)


def _roots(squares: np.ndarray) -> np.ndarray:
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _kernel(reach: np.ndarray) -> np.ndarray:
    """Laplace's kernel, in place."""
    return np.exp(np.negative(reach, out=reach), out=reach)


def _solve(kernel: np.ndarray, penalties: np.ndarray, targets: np.ndarray) -> np.ndarray:
    kernel.flat[:: len(kernel) + 1] += penalties
    return conjugate_gradients(lambda rows: rows @ kernel, targets)
