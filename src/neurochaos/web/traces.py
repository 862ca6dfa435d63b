"""Signals as lines, on a scale that all the rows share."""

from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.web.rendering import plain_number

_POINTS, _WIDTH, _HEIGHT = 400, 1000, 100  # the sizes are as in parts.html
_SAMPLE_ROWS = 500
_EXTREME = 0.1  # the share of the rows that may pass each end of the usual range
_MUCH_WIDER = 1.5


@dataclass(frozen=True)
class Trace:
    """One channel of a signal as an SVG path, and the values at the ends of its scale.

    If it needs a much wider scale than the usual range, `usual` is that range's top and bottom.
    """

    path: str
    low: str
    high: str
    usual: tuple[float, float] | None = None


@dataclass(frozen=True)
class Plot:
    """Some of a signal's channels. `ticks` name the start, the middle and the end of its axis."""

    traces: list[Trace]
    n_channels: int
    length: int
    ticks: list[str]


def usual_range(series: np.ndarray, channel: int) -> tuple[float, float]:
    """The values between which a channel stays in most rows. One wild row does not widen it."""
    rows = [own[channel] for own in series[spaced(len(series), _SAMPLE_ROWS)]]
    ends = [(np.nanmin(row), np.nanmax(row)) for row in rows if not np.isnan(row).all()]
    if not ends:
        return np.nan, np.nan
    lows, highs = np.transpose(ends)
    low = np.quantile(lows, _EXTREME, method="higher")
    high = np.quantile(highs, 1 - _EXTREME, method="lower")
    return float(min(low, high)), float(max(low, high))


def trace(samples: np.ndarray, usual: tuple[float, float] = (np.nan, np.nan)) -> Trace:
    """A line through the samples that breaks at gaps, and loses no peak of a long signal."""
    if np.isnan(samples).all():
        return Trace("", "", "")
    low, high = np.fmin(np.nanmin(samples), usual[0]), np.fmax(np.nanmax(samples), usual[1])
    if len(samples) > 2 * _POINTS:
        starts = np.linspace(0, len(samples), _POINTS, endpoint=False).astype(int)
        extremes = [np.fmin.reduceat(samples, starts), np.fmax.reduceat(samples, starts)]
        samples = np.column_stack(extremes).ravel()

    def depths(values: np.ndarray) -> np.ndarray:
        return _HEIGHT * (high - values) / ((high - low) or 1)

    across, down = np.linspace(0, _WIDTH, len(samples)), depths(samples)
    follows_gap = np.isnan(np.append(np.nan, down[:-1]))
    points = zip(np.where(follows_gap, "M", "L"), across.tolist(), down.tolist(), strict=True)
    path = "".join(f"{move}{x:.0f} {y:.1f}" for move, x, y in points if y == y)
    bottom, top = depths(np.array(usual)).round(1).tolist()
    band = (top, bottom) if high - low > _MUCH_WIDER * (usual[1] - usual[0]) else None
    return Trace(path, plain_number(low, 3), plain_number(high, 3), band)
