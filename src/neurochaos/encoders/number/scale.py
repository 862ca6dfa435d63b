"""Put columns of numbers on one scale, whatever their units."""

from dataclasses import dataclass, fields

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_blocks, run_each

# The squash bends at this many standard deviations, so that outliers count little.
SOFTNESS = 3.0
_MOST_BEND = 1.5
_MOST_NARROW_INPUTS, _MOST_DOUBLE_INPUTS = 32, 300
# Wide tables go through in blocks that fit a core's cache, but never in blocks of few columns.
_CACHED_VALUES, _LONGEST_COLUMN = 80_000, 500


@dataclass(frozen=True, eq=False)
class NumberScale:
    """For the `columns` that vary: standardise, reduce the skew, and standardise again.

    The first step uses `mean` and `spread`, the second `bend`, and the last `centre` and `scale`.
    Files of `ChaosPopulation` keep these fields for ever, so their meaning must not change.
    """

    columns: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    bend: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    def inputs(self, numbers: np.ndarray) -> np.ndarray:
        """One input for each of those columns, with 0 for a missing cell."""
        width = len(self.columns)
        if numbers.shape[1] <= _MOST_NARROW_INPUTS or len(numbers) * width <= _CACHED_VALUES:
            return self._inputs(numbers)
        inputs = np.empty((len(numbers), width), self.bend.dtype)

        def fill(rows: slice) -> None:
            inputs[rows] = self._inputs(numbers[rows])

        run_blocks(fill, len(numbers), width, _CACHED_VALUES)
        return inputs

    def select(self, inputs: np.ndarray) -> "NumberScale":
        """The scale that gives only these inputs."""
        return NumberScale(*(getattr(self, field.name)[inputs] for field in fields(self)))

    @np.errstate(over="ignore")
    def _inputs(self, numbers: np.ndarray) -> np.ndarray:
        if len(self.columns) < numbers.shape[1]:
            numbers = numbers.take(self.columns, axis=1)
        values = _unskew(
            _standardise(numbers, self.mean, self.spread, self.bend.dtype.type), self.bend
        )
        values -= self.centre
        values /= self.scale
        values[np.isnan(values)] = 0
        return values


def float_type(width: int) -> type:
    """Single precision for wide inputs, where it halves the time and memory of all that follows."""
    return np.float32 if width > _MOST_DOUBLE_INPUTS else np.float64


def learn_scale(numbers: np.ndarray, dtype: type = np.float64) -> NumberScale:
    """Learn from floats (rows, columns), with NaN for a missing cell. Inputs will be of `dtype`."""
    blocks = row_blocks(numbers.shape[1], min(len(numbers), _LONGEST_COLUMN), _CACHED_VALUES)
    if len(blocks) < 2:
        return _learn_block(numbers, 0, dtype)
    parts = run_each(lambda at: _learn_block(numbers[:, at], at.start, dtype), blocks, numbers.size)
    names = [field.name for field in fields(NumberScale)]
    return NumberScale(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _learn_block(numbers: np.ndarray, start: int, dtype: type) -> NumberScale:
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    peak = np.maximum(-low, high)
    columns = np.flatnonzero(high / 2 - low / 2 > 1e-15 * peak)  # by more than rounding
    if len(columns) < numbers.shape[1]:
        numbers, peak = numbers.take(columns, axis=1), peak[columns]
    # Divided by the peak, no value's square overflows or vanishes.
    mean, spread = (peak * moment for moment in _moments(numbers / peak))
    standard = _standardise(numbers, mean, spread, dtype)
    gaps = np.isnan(standard)
    filled = np.where(gaps, 0, standard) if gaps.any() else standard
    skew = np.einsum("ij,ij,ij->j", filled, filled, filled) / len(numbers)
    bend = _MOST_BEND * np.tanh(skew / 2)
    least = 1e-9 if dtype is np.float64 else 0.01  # a smaller bend would be lost in rounding
    bend[np.abs(bend) <= least] = least
    centre, scale = _moments(_unskew(standard, bend))
    return NumberScale(start + columns, mean, spread, bend, centre, SOFTNESS * scale)


def _standardise(
    numbers: np.ndarray, mean: np.ndarray, spread: np.ndarray, dtype: type
) -> np.ndarray:
    if numbers.shape[1] <= _MOST_NARROW_INPUTS:
        numbers = np.asfortranarray(numbers)  # NumPy is slow along short rows
    return np.divide(numbers - mean, spread, out=np.empty_like(numbers, dtype))


def _unskew(values: np.ndarray, bend: np.ndarray) -> np.ndarray:
    """In place, log-transform the side that `bend` points to, as Yeo-Johnson's transform does."""
    values *= bend
    tail = np.maximum(values, 0)
    np.minimum(values, 0, out=values)
    # In single precision, only the plain logarithm uses the processor's vector instructions.
    values += np.log1p(tail) if tail.dtype == np.float64 else np.log(tail + 1)
    values /= bend
    return values


def _moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, without its gaps. The values are overwritten."""
    mean = values.mean(axis=0, dtype=np.float64).astype(values.dtype)
    if np.isnan(mean).any():
        return np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    values -= mean
    return mean, np.sqrt(np.einsum("ij,ij->j", values, values) / len(values))
