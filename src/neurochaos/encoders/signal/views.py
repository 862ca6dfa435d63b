"""Series as inputs, in four views.

- *baseline*: the level, tilt and gain that were taken out of the series.
- *firing*: the neurons' mean response to each filter, and the filter's peaks.
- *timing*: the same responses early, midway and late.
- *course*: the series itself, as a plain table would have it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.signals import by_length, stretch
from neurochaos.encoders.signal.baseline import Baseline, winsorise
from neurochaos.encoders.signal.filters import FilterBank
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import Settings
from neurochaos.readout.views import View

# What each view counts for before any evidence. Those that have the levels count for more where
# the levels vary.
_WEIGHTS = {"baseline": 0.15, "firing": 1.5, "timing": 0.5, "course": 0.25}
_LEVEL_WEIGHTS = {"baseline": 0.5, "course": 1.0}
# The baseline has so few inputs that the labelled rows can agree on them by chance.
_LEAST_BASELINE_SPREAD = 0.45
_SAMPLE = 100
_COURSE_VALUES, _LEAST_COURSE_POINTS = 512, 4
_VALUES_AT_ONCE = 2_000_000
# Pseudo-observations that shrink each input's variance towards the mean of its group.
_PRIOR_ROWS, _LEAST_POOLING = 4, 0.1
_INPUT_SPREAD = 0.5


@dataclass(frozen=True, eq=False)
class SeriesScale:
    """`n_points` is the length of the course, and `widths` has that of each view."""

    baseline: Baseline
    filters: FilterBank
    n_points: int
    widths: tuple[int, ...]
    centre: np.ndarray
    gain: np.ndarray

    @classmethod
    def learn(cls, series: np.ndarray, population: Population | None) -> Self:
        """Learn from an object array of series."""
        filled = series[[one.size > 0 for one in series]]
        if not len(filled):
            raise ValueError("No signal has a sample, so there is nothing to learn from.")
        sample = filled[spaced(len(filled), _SAMPLE)]
        stacks = [stack for _, stack in by_length(sample)]
        n_channels, length = len(sample[0]), int(np.median([one.shape[1] for one in sample]))
        baseline = Baseline.learn(stacks)
        filters = FilterBank.learn([baseline.split(s)[0] for s in stacks], length, population)
        n_points = min(length, max(_COURSE_VALUES // n_channels, _LEAST_COURSE_POINTS))
        scale = cls(baseline, filters, n_points, (), np.empty(0), np.empty(0))
        described = zip(*map(scale._describe, stacks), strict=True)
        runs = [winsorise(np.concatenate(run)) for run in described]
        n_traits, n_means, n_peaks, n_timed, n_course = (run[0].size for run in runs)
        gains = [np.ones(n_traits, dtype=np.float32), *map(_standardising_gains, runs[1:])]
        return replace(
            scale,
            widths=(n_traits, n_means + n_peaks, n_timed, n_course),
            centre=np.concatenate([run.mean(axis=0).ravel() for run in runs]),
            gain=_INPUT_SPREAD * np.concatenate(gains),
        )

    def inputs(self, series: np.ndarray) -> np.ndarray:
        """The inputs (rows, width). Those of an empty series are 0."""
        inputs = np.tile(self.centre, (len(series), 1))
        largest = max((one.size for one in series), default=0)
        for block in row_blocks(len(series), largest + len(self.centre), _VALUES_AT_ONCE):
            for rows, stack in by_length(series[block]):
                runs = [run.reshape(len(rows), -1) for run in self._describe(stack)]
                inputs[block][rows] = np.hstack(runs)
        inputs -= self.centre
        inputs *= self.gain
        return inputs

    def views(self, prefix: str, settings: Settings, weight: float) -> list[View]:
        """The views of the inputs, which share `weight`."""
        views, of_levels = [], self.baseline.level_share**2
        for (name, prior), width in zip(_WEIGHTS.items(), self.widths, strict=True):
            prior += of_levels * _LEVEL_WEIGHTS.get(name, 0)
            views.append(View(f"{prefix} {name}", width, settings, prior))
        narrow = replace(settings, neurons=True, least_spread=_LEAST_BASELINE_SPREAD)
        views[0] = replace(views[0], settings=narrow)
        total = sum(view.weight for view in views)
        return [replace(view, weight=weight * view.weight / total) for view in views]

    def _describe(self, stack: np.ndarray) -> list[np.ndarray]:
        shapes, levels, traits = self.baseline.split(stack)
        return [traits, *self.filters.describe(shapes), stretch(shapes, self.n_points) + levels]


def _standardising_gains(run: np.ndarray) -> np.ndarray:
    """One over each input's spread. Those along the last axis are a group of like inputs."""
    variances = run.var(axis=0)
    pooling = max(_PRIOR_ROWS / (_PRIOR_ROWS + len(run) - 1), _LEAST_POOLING)
    variances += pooling * (variances.mean(axis=-1, keepdims=True) - variances)
    return 1 / np.sqrt(variances.ravel() + 1e-8)
