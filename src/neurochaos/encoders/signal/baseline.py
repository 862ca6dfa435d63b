"""Baseline correction: take out of a series an instrument's offset, tilt and gain.

These are a row's *traits*, and each can also be what tells the classes apart. So a trait stays in
the series if it varies widely among the rows that the model learns from. If it is steady there,
it is set apart, and ignored in any later row where it has drifted far.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# As shares of a series' own variation: the spreads of a steady trait, and of a constant one.
_STEADY, _CONSTANT = 0.15, 0.02
# A steady trait starts to fade this many standard deviations out, and is gone at twice as many.
_DRIFT = 3.0
# An outlier is this many times further from the median than three quarters of the values are.
_OUTLIER = 5.0


@dataclass(frozen=True, eq=False)
class Baseline:
    """Each channel's usual `level` and `unit` of variation, and each trait's mean and spread.

    The traits are each channel's level, each channel's tilt, and the logarithm of the row's size.
    """

    level: np.ndarray
    unit: np.ndarray
    usual: np.ndarray
    spread: np.ndarray

    @classmethod
    def learn(cls, stacks: list[np.ndarray]) -> Self:
        """Learn from stacks (rows, channels, length), in which a missing channel is NaN."""
        levels = winsorise(_fill(np.vstack([stack.mean(axis=2) for stack in stacks])))
        sizes = winsorise(_fill(np.vstack([stack.std(axis=2) for stack in stacks])))
        # A flat channel is measured by how its level varies, and a constant one not at all.
        level = levels.mean(axis=0)
        unit = np.maximum(np.sqrt(np.mean(sizes**2, axis=0)), 1e-3 * levels.std(axis=0))
        unit[unit <= 1e-14 * np.abs(level)] = np.inf
        traits = winsorise(np.vstack([_split(_scale(stack, level, unit))[1] for stack in stacks]))
        return cls(level, unit, traits.mean(axis=0), traits.std(axis=0))

    def split(self, stack: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The series about 0; the levels that are not steady; and the traits, standardised."""
        shapes, traits = _split(_scale(stack, self.level, self.unit))
        n_channels, changes = len(self.level), traits - self.usual
        is_steady = self.spread < _STEADY
        drift = changes * is_steady
        shapes -= drift[:, n_channels:-1, None] * _ramp(stack.shape[2])
        shapes *= np.exp(-drift[:, -1:, None])
        levels = (changes - drift)[:, :n_channels, None]
        scores = changes / np.hypot(self.spread, _CONSTANT)
        scores *= np.where(is_steady, np.clip(2 - np.abs(scores) / _DRIFT, 0, 1), 1)
        # The filters see a tilt or a gain that is left in the series, but never a level.
        is_unseen = is_steady | (np.arange(len(is_steady)) < n_channels)
        return shapes, levels, scores[:, is_unseen & (self.spread > _CONSTANT)]

    @property
    def level_share(self) -> float:
        """The share of the series' variance that lies in their levels."""
        variances = self.spread[: len(self.level)] ** 2
        return float(np.mean(variances / (1 + variances)))


def winsorise(rows: np.ndarray) -> np.ndarray:
    """The rows with outliers clipped, so that one glitch cannot set the scale of all."""
    middle = np.sort(rows, axis=0)[len(rows) // 2]
    usual = np.sort(np.abs(rows - middle), axis=0)[3 * len(rows) // 4]
    reach = np.where(usual > 0, _OUTLIER * usual, np.inf)
    return np.clip(rows, middle - reach, middle + reach)


def _fill(rows: np.ndarray) -> np.ndarray:
    """The rows with each NaN as the mean of its column, or as 0 if that has no value."""
    is_known = np.isfinite(rows)
    return np.where(is_known, rows, np.nansum(rows, axis=0) / np.maximum(is_known.sum(axis=0), 1))


def _scale(stack: np.ndarray, level: np.ndarray, unit: np.ndarray) -> np.ndarray:
    scaled = stack - level[:, None]
    scaled /= unit[:, None]
    scaled[np.isnan(scaled[:, :, 0])] = 0
    return np.clip(scaled, -1e6, 1e6, out=scaled)


def _split(stack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The series less their levels, and their traits, in float32."""
    levels, ramp = stack.mean(axis=2), _ramp(stack.shape[2])
    shapes = (stack - levels[..., None]).astype(np.float32)
    tilts = np.vecdot(shapes, ramp) / len(ramp)
    variances = np.vecdot(shapes, shapes) / len(ramp) - tilts**2
    sizes = np.log(np.maximum(variances.mean(axis=1), 1e-4)) / 2
    return shapes, np.column_stack([levels.astype(np.float32), tilts, sizes])


def _ramp(length: int) -> np.ndarray:
    """A straight line with mean 0 and variance 1."""
    times = np.arange(length, dtype=np.float32) - (length - 1) / 2
    return times / max(((length**2 - 1) / 12) ** 0.5, 0.5)
