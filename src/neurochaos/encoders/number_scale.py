"""Put columns of numbers on one scale, whatever their units."""

from dataclasses import dataclass

import numpy as np

# The squash bends at this many standard deviations, so that outliers count little.
SOFTNESS = 3.0
_MOST_BEND = 1.5


@dataclass(frozen=True, eq=False)
class NumberScale:
    """For the `columns` that vary: standardise, pull in the long tail, and standardise again.

    The first step uses `mean` and `spread`, the second `bend`, and the last `centre` and `scale`.
    """

    columns: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    bend: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @np.errstate(over="ignore")
    def inputs(self, numbers: np.ndarray) -> np.ndarray:
        """One input for each of those columns, with 0 for a missing cell."""
        values = _unskew(numbers.take(self.columns, axis=1), self.mean, self.spread, self.bend)
        values -= self.centre
        values /= self.scale
        values[np.isnan(values)] = 0
        return values


def learn_scale(numbers: np.ndarray) -> NumberScale:
    """Learn from floats (rows, columns), with NaN for a missing cell."""
    varies, mean, spread = _moments(numbers)
    numbers = numbers[:, varies]
    standard = np.nan_to_num((numbers - mean) / spread, copy=False)
    skew = np.vecdot(standard.T, (standard * standard).T) / len(numbers)
    bend = _MOST_BEND * np.tanh(skew / 2)
    bend[np.abs(bend) <= 1e-9] = 1e-9
    _, centre, scale = _moments(_unskew(numbers, mean, spread, bend))
    return NumberScale(np.flatnonzero(varies), mean, spread, bend, centre, scale * SOFTNESS)


@np.errstate(over="ignore")
def _unskew(
    values: np.ndarray, mean: np.ndarray, spread: np.ndarray, bend: np.ndarray
) -> np.ndarray:
    """Standardise in place, and pull the side that `bend` points to in along a logarithm."""
    values -= mean
    values /= spread
    values *= bend
    tail = np.log1p(np.maximum(values, 0))
    np.minimum(values, 0, out=values)
    values += tail
    values /= bend
    return values


def _moments(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which columns vary by more than rounding, and their means and standard deviations."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    peak = np.maximum(-low, high)
    varies = high / 2 - low / 2 > 1e-15 * peak
    # Divided by the peak, no value's square overflows or vanishes.
    values, peak = numbers[:, varies] / peak[varies], peak[varies]
    if np.isnan(values).any():
        return varies, np.nanmean(values, axis=0) * peak, np.nanstd(values, axis=0) * peak
    return varies, values.mean(axis=0) * peak, values.std(axis=0) * peak
