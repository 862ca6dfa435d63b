"""Random filters at every scale of a series, and the neurons' response to them over time.

A filter's output has a mean of about 0 whatever the series is. What tells series apart is its
distribution, and the population's response, averaged over time, describes that distribution.
The filters are random convolutional kernels, as in ROCKET (Dempster et al. 2020).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_blocks
from neurochaos.encoders.signal.baseline import winsorise
from neurochaos.neurons.neuron import PAPER_B
from neurochaos.neurons.population import EPSILON, N_NEURONS, Population, shared_population

_N_FILTERS, _N_TAPS, _N_WINDOWS = 24, 7, 3
_N_COMPONENTS = 4
_MOST_CHANNELS_IN_A_FILTER = 3
# One filter in this many also reports each window of time. More add nothing.
_TIMED = 3
# The mean sizes of the filters' outputs. The neurons resolve the bulk of a large output, and the
# rare peaks of a small one.
_SIZES = np.array([0.35, 0.5, 0.7, 1.0, 1.4], dtype=np.float32)
# Responses are tabulated at this many outputs, out to where the squash is flat.
_N_STEPS, _REACH = 1024, 4.0
_STEPS_PER_UNIT = _N_STEPS / (2 * _REACH)
_VALUES_AT_ONCE, _LOOKUPS_AT_ONCE = 500_000, 30_000
# Peaks are compared on a logarithmic scale, except those well under this size.
_PEAK_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class FilterBank:
    """`weights` (scales, taps * channels, filters) give outputs of the mean sizes in `_SIZES`.

    `responses` (steps, components) has the population's response to each step of an output.
    """

    weights: np.ndarray
    responses: np.ndarray

    @classmethod
    def learn(cls, stacks: list[np.ndarray], length: int, population: Population | None) -> Self:
        """Filters for series of about `length` samples, sized on these stacks of them."""
        n_scales = max(1, (length // (_N_TAPS - 1)).bit_length())
        weights = _random_weights(n_scales, stacks[0].shape[1])
        by_row = [
            np.stack([np.abs(outputs).mean(axis=0) for outputs in _outputs(stack, weights)], axis=1)
            for stack in stacks
        ]
        sizes = winsorise(np.concatenate(by_row)).mean(axis=0)
        # A filter that is silent on these series must not magnify the rounding in later ones.
        weights *= (np.resize(_SIZES, _N_FILTERS) / np.maximum(sizes, 1e-4))[:, None]
        return cls(weights, response_table(population))

    def describe(self, stack: np.ndarray) -> list[np.ndarray]:
        """Three descriptions (rows, scales, groups, filters) of a stack (rows, channels, length).

        They are the mean responses, the outputs' peaks, and the responses in each window of time.
        """
        n_rows, n_scales, n_components = len(stack), len(self.weights), self.responses.shape[1]
        windows = np.empty((n_rows, n_scales, _N_WINDOWS, _N_FILTERS, n_components), np.float32)
        peaks = np.empty((n_rows, n_scales, 2, _N_FILTERS), np.float32)
        weights = self.weights * np.float32(_STEPS_PER_UNIT)

        def fill(rows: slice) -> None:
            for scale, outputs in enumerate(_outputs(stack[rows], weights)):
                peaks[rows, scale, 0] = outputs.max(axis=0)
                peaks[rows, scale, 1] = outputs.min(axis=0)
                windows[rows, scale] = self._mean_responses(outputs).swapaxes(0, 1)

        run_blocks(fill, n_rows, stack.shape[2] * sum(weights.shape[1:]), _VALUES_AT_ONCE)
        by_component = np.moveaxis(windows, 4, 2)
        timed = by_component[..., ::_TIMED].reshape(n_rows, n_scales, n_components, -1)
        peaks = np.log(np.abs(peaks) / _STEPS_PER_UNIT + _PEAK_FLOOR)
        return [by_component.mean(axis=3), peaks.reshape(n_rows, n_scales, 1, -1), timed]

    def _mean_responses(self, outputs: np.ndarray) -> np.ndarray:
        """The means (windows, rows, filters, components) of the responses to outputs in steps."""
        windows, flat = _windows(len(outputs)), outputs.reshape(len(outputs), -1)
        flat += _N_STEPS / 2
        sums = np.zeros((_N_WINDOWS, flat.shape[1] * self.responses.shape[1]), dtype=np.float32)
        # The responses of a short stretch are summed while they are still in the cache.
        for times in row_blocks(*flat.shape, _LOOKUPS_AT_ONCE):
            responses = self.responses.take(flat[times].astype(np.intp), axis=0, mode="clip")
            # A vector for each window is twice as quick as one product with so thin a matrix.
            sums += (windows[:, None, times] @ responses.reshape(len(responses), -1))[:, 0]
        return sums.reshape(_N_WINDOWS, *outputs.shape[1:], -1)


def response_table(population: Population | None) -> np.ndarray:
    """The response to each step of a filter's output. Without neurons, it is the stimulus."""
    stimuli = np.tanh((np.arange(_N_STEPS, dtype=np.float32) + 0.5) / _STEPS_PER_UNIT - _REACH)
    if population is None:
        return stimuli[:, None]
    # A distribution needs more components than a single value does.
    finer = shared_population(N_NEURONS, _N_COMPONENTS, PAPER_B, EPSILON, ("tent",))
    return finer.respond(stimuli[None])[0]


def _random_weights(n_scales: int, n_channels: int) -> np.ndarray:
    """Filters that sum to 0, and so ignore a series' level."""
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((n_scales, _N_TAPS, n_channels, _N_FILTERS), dtype=np.float32)
    # Half of the filters see the series' slope, and so ignore its trend too.
    slopes = weights[:, 1:, :, : _N_FILTERS // 2]
    slopes = np.diff(slopes - slopes.mean(axis=1, keepdims=True), axis=1, prepend=0, append=0)
    weights[..., : _N_FILTERS // 2] = slopes
    weights -= weights.mean(axis=1, keepdims=True)
    ranks = rng.random((n_scales, 1, n_channels, _N_FILTERS)).argsort(axis=2)
    counts = rng.integers(1, _MOST_CHANNELS_IN_A_FILTER + 1, (n_scales, 1, 1, _N_FILTERS))
    weights *= ranks < counts
    return weights.reshape(n_scales, -1, _N_FILTERS)


def _outputs(stack: np.ndarray, weights: np.ndarray) -> Iterator[np.ndarray]:
    """For each scale, the filters' outputs (time, rows, filters).

    Each scale is twice the last. From the third on it has half the samples, so that all the
    scales together cost three times as much as the first.
    """
    n_rows, series = len(stack), np.ascontiguousarray(stack.transpose(1, 2, 0))
    for scale, kernels in enumerate(weights):
        if scale > 1:
            series = series[:, ::2]
        length, spacing = series.shape[1], 2 if scale else 1
        padded = series.take(_mirrored(length, _N_TAPS // 2 * spacing + 1), axis=1)
        if scale:  # averaging neighbours keeps what is faster than this scale out of it
            padded = (padded[:, :-1] + padded[:, 1:]) / 2
            series = padded[:, _N_TAPS:][:, :length]
        taps = np.stack([padded[:, 1 + tap * spacing :][:, :length] for tap in range(_N_TAPS)])
        yield (taps.reshape(len(kernels), -1).T @ kernels).reshape(length, n_rows, _N_FILTERS)


@lru_cache(maxsize=64)
def _mirrored(length: int, margin: int) -> np.ndarray:
    """The positions of a series and of its mirror images, for `margin` samples past each end."""
    positions = np.arange(-margin, length + margin) % (2 * length)
    return np.minimum(positions, 2 * length - 1 - positions)


@lru_cache(maxsize=64)
def _windows(length: int) -> np.ndarray:
    """Weights (windows, length) that average over overlapping stretches of time."""
    centres = np.arange(_N_WINDOWS)[:, None] + 0.5
    times = np.clip((np.arange(length) + 0.5) * _N_WINDOWS / length, 0.5, _N_WINDOWS - 0.5)
    weights = np.maximum(1 - np.abs(times - centres), 1e-6)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
