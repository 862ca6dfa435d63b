"""Series as inputs: how the neurons fire and when, the filters' peaks, and the plain course."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.signals import by_length, stretch
from neurochaos.encoders.signal_baseline import Baseline
from neurochaos.encoders.signal_filters import FilterBank
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import Settings
from neurochaos.readout.views import View

_SAMPLE = 100
_COURSE_VALUES, _LEAST_COURSE_POINTS = 512, 4
_VALUES_AT_ONCE = 2_000_000
# Imagined rows, in which an input varies as the rest of its group do, that temper a few real ones.
_PRIOR_ROWS = 4
_LEAST_POOLING = 0.1
_SOFTNESS = 2.0
_TRAIT = 1.0
_NAMES = ("firing", "timing", "peaks", "course")
_SHARES = (1, 0.5, 0.5, 0.15)
_LEVEL = 1.5


@dataclass(frozen=True, eq=False)
class SeriesScale:
    """Turns series into four runs of inputs, whose widths are `widths`."""

    baseline: Baseline
    filters: FilterBank
    n_points: int
    widths: tuple[int, ...]
    centre: np.ndarray
    gain: np.ndarray

    @classmethod
    def learn(cls, series: np.ndarray, population: Population | None) -> Self:
        """Learn from an object array of series."""
        filled = series[[own.size > 0 for own in series]]
        if not len(filled):
            raise ValueError("No signal has a sample, so there is nothing to learn from.")
        sample = filled[spaced(len(filled), _SAMPLE)]
        stacks = [stack for _, stack in by_length(sample)]
        n_channels, length = len(sample[0]), int(np.median([own.shape[1] for own in sample]))
        baseline = Baseline.learn(stacks)
        filters = FilterBank.learn([baseline.split(s)[0] for s in stacks], length, population)
        n_points = min(length, max(_COURSE_VALUES // n_channels, _LEAST_COURSE_POINTS))
        scale = cls(baseline, filters, n_points, (), np.empty(0), np.empty(0))
        described = [np.concatenate(run) for run in zip(*map(scale._describe, stacks), strict=True)]
        centres = [run.mean(axis=0).ravel() for run in described]
        gains = [np.full(len(centres[0]), _TRAIT / _SOFTNESS), *map(_gains, described[1:])]
        widths = [len(centre) for centre in centres]
        return replace(
            scale,
            widths=(widths[0] + widths[1], *widths[2:]),
            centre=np.concatenate(centres),
            gain=np.concatenate(gains, dtype=np.float32),
        )

    def inputs(self, series: np.ndarray) -> np.ndarray:
        """The inputs (rows, width). Those of an empty series are 0."""
        inputs = np.tile(self.centre, (len(series), 1))
        largest = max((own.size for own in series), default=1)
        for block in row_blocks(len(series), largest + len(self.centre), _VALUES_AT_ONCE):
            for rows, stack in by_length(series[block]):
                runs = [run.reshape(len(rows), -1) for run in self._describe(stack)]
                inputs[block][rows] = np.hstack(runs)
        inputs -= self.centre
        inputs *= self.gain
        return inputs

    def views(self, kind: str, settings: Settings, weight: float) -> list[View]:
        """The views of the inputs, which share `weight`."""
        shares = np.array([*_SHARES[:3], _SHARES[3] + _LEVEL * self.baseline.level_share**2])
        return [
            View(f"{kind} {name}", width, settings, float(weight * share / shares.sum()))
            for name, width, share in zip(_NAMES, self.widths, shares, strict=True)
        ]

    def _describe(self, stack: np.ndarray) -> list[np.ndarray]:
        shapes, levels, traits = self.baseline.split(stack)
        course = stretch(shapes, self.n_points) + levels
        return [traits.astype(np.float32), *self.filters.describe(shapes), course]


def _gains(described: np.ndarray) -> np.ndarray:
    """What standardises each input. Those along the last axis are a group of like inputs."""
    variances = described.var(axis=0)
    pooling = max(_PRIOR_ROWS / (_PRIOR_ROWS + len(described) - 1), _LEAST_POOLING)
    variances += pooling * (variances.mean(axis=-1, keepdims=True) - variances)
    return 1 / (_SOFTNESS * np.sqrt(variances.ravel() + 1e-8))
