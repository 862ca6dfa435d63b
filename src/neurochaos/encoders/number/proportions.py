"""A second view of positive measurements: their proportions, whatever the row's overall size."""

from dataclasses import dataclass

import numpy as np

from neurochaos.encoders.number.scale import NumberScale, learn_scale

# Two columns have only one proportion. Very many would double a cost that is already high.
_FEWEST_COLUMNS, _MOST_COLUMNS = 3, 300
# Whole numbers up to this are usually codes or ratings, whose ratios mean nothing.
_LARGEST_CODE = 12


@dataclass(frozen=True, eq=False)
class Proportions:
    """The `columns` as multiples of their `usual` values, so that their units do not matter.

    Each row is then brought to unit length, and `scale` standardises the result.
    """

    columns: np.ndarray
    usual: np.ndarray
    scale: NumberScale

    def inputs(self, numbers: np.ndarray) -> np.ndarray:
        return self.scale.inputs(_directions(numbers[:, self.columns], self.usual))

    @property
    def sources(self) -> np.ndarray:
        return self.columns[self.scale.columns]


def learn_proportions(numbers: np.ndarray) -> Proportions | None:
    """Learn from floats (rows, columns) with NaN for a gap. None if proportions do not apply."""
    if numbers.shape[1] > _MOST_COLUMNS:
        return None
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    is_measured = (high > _LARGEST_CODE) | (numbers > np.floor(numbers)).any(axis=0)
    columns = np.flatnonzero((low > 0) & (high > low) & is_measured)
    if len(columns) < _FEWEST_COLUMNS:
        return None
    positive = numbers[:, columns]
    usual = np.nanmean(positive / high[columns], axis=0) * high[columns]
    return Proportions(columns, usual, learn_scale(_directions(positive, usual)))


@np.errstate(over="ignore")
def _directions(numbers: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Gaps stay gaps, and the row's size is judged from its other cells."""
    multiples = np.clip(numbers / usual, -1e100, 1e100)
    squares, filled = np.nan_to_num(multiples**2), ~np.isnan(multiples)
    sizes = np.sqrt(squares.sum(axis=1) / np.maximum(filled.sum(axis=1), 1))
    return multiples / (sizes[:, None] + 1e-300)
