"""Take out of a series what an instrument adds to it: an offset, a tilt and a gain.

Each can also be what tells the classes apart. So it stays in the series if it varies widely among
the rows that the model learns from. If it is steady there, a change in it is the instrument's.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# A quantity is steady if it varies by less than this share of a series' own variation.
_STEADY = 0.15
_LEAST_SPREAD = 0.02
_FADE = 3.0


@dataclass(frozen=True, eq=False)
class Baseline:
    """Each channel's usual `level` and `unit` of variation, in the data's own units.

    The other fields have an entry for each of a row's traits: each channel's level, each
    channel's tilt, and the logarithm of the row's size.
    """

    level: np.ndarray
    unit: np.ndarray
    usual: np.ndarray
    spread: np.ndarray

    @classmethod
    def learn(cls, stacks: list[np.ndarray]) -> Self:
        """Learn from stacks (rows, channels, length), in which a missing channel is NaN."""
        levels = np.vstack([stack.mean(axis=2) for stack in stacks])
        sizes = np.vstack([stack.std(axis=2) for stack in stacks])
        counts = np.maximum(np.isfinite(levels).sum(axis=0), 1)
        level = np.nansum(levels, axis=0) / counts
        within, between = (
            np.sqrt(np.nansum(v**2, axis=0) / counts) for v in (sizes, levels - level)
        )
        # A flat channel is measured by how its level varies, and a constant one not at all.
        unit = np.maximum(within, 1e-3 * between)
        unit[unit <= 1e-14 * np.abs(level)] = np.inf
        traits = np.vstack([_split(_scale(stack, level, unit))[1] for stack in stacks])
        return cls(level, unit, traits.mean(axis=0), traits.std(axis=0))

    def split(self, stack: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The series about 0; their levels, unless steady; and how far each trait is from usual."""
        shapes, traits = _split(_scale(stack, self.level, self.unit))
        n_channels, changes = len(self.level), traits - self.usual
        is_steady = self.spread < _STEADY
        drift = np.where(is_steady, changes, 0).astype(np.float32)
        shapes -= drift[:, n_channels:-1, None] * _ramp(stack.shape[2])
        shapes *= np.exp(-drift[:, -1:, None])
        levels = (changes - drift)[:, :n_channels, None].astype(np.float32)
        scores = changes / np.hypot(self.spread, _LEAST_SPREAD)
        # A steady trait that is far from any seen before says nothing of the class.
        scores *= np.where(is_steady, np.clip(2 - np.abs(scores) / _FADE, 0, 1), 1)
        return shapes, levels, scores

    @property
    def level_share(self) -> float:
        """The share of the series' variance that lies in their levels."""
        variances = self.spread[: len(self.level)] ** 2
        return float(np.mean(variances / (1 + variances)))


def _scale(stack: np.ndarray, level: np.ndarray, unit: np.ndarray) -> np.ndarray:
    scaled = (stack - level[:, None]) / unit[:, None]
    scaled[np.isnan(scaled)] = 0
    return np.clip(scaled, -1e6, 1e6, out=scaled).astype(np.float32)


def _split(stack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The series less their levels, and their traits."""
    levels, ramp = stack.mean(axis=2), _ramp(stack.shape[2])
    shapes = stack - levels[..., None]
    tilts = np.vecdot(shapes, ramp) / len(ramp)
    variances = np.vecdot(shapes, shapes) / len(ramp) - tilts**2
    sizes = np.log(np.maximum(variances.mean(axis=1), 1e-4)) / 2
    return shapes, np.column_stack([levels, tilts, sizes])


def _ramp(length: int) -> np.ndarray:
    """A straight line with mean 0 and variance 1."""
    times = np.arange(length, dtype=np.float32) - (length - 1) / 2
    return times / max(float(times.std()), 0.5)
