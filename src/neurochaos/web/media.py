"""Pictures, sounds and signals in forms that every browser can show.

Files are decoded and encoded afresh, so nothing but pixels and samples ever reaches a page.
"""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from neurochaos.data.images import open_image
from neurochaos.data.sound_files import read_sound
from neurochaos.web.rendering import plain_number

_TRACE_POINTS, _TRACE_WIDTH, _TRACE_HEIGHT = 400, 1000, 100
_LOUDNESS_RANGE = 70  # decibels
_SPECTROGRAM_COLOURS = np.array([[16, 18, 38], [84, 39, 143], [226, 88, 96], [253, 231, 160]])


@dataclass(frozen=True)
class Trace:
    """One channel of a signal, as an SVG path, with its least and its greatest value."""

    path: str
    low: str
    high: str


def picture(path: Path, side: int) -> bytes:
    """An image file as a WebP of at most this side."""
    return _picture(path, side, path.stat().st_mtime_ns if path.exists() else None)


@lru_cache(maxsize=256)
def _picture(path: Path, side: int, time_saved: int | None) -> bytes:
    pixels = open_image(path, side // 2)
    if pixels.dtype != np.uint8:  # deep images are often dark throughout
        pixels = ((pixels - pixels.min()) * 255 / (np.ptp(pixels) or 1)).astype(np.uint8)
    if pixels.shape[2] == 1:
        return _webp(Image.fromarray(pixels[..., 0]), side)
    # A microscope's first channels show as red, green and blue.
    return _webp(Image.fromarray(np.pad(pixels, [(0, 0), (0, 0), (0, 1)])[..., :3]), side)


def spectrogram_picture(decibels: np.ndarray, side: int) -> bytes:
    """A spectrogram (bands, frames) as a WebP, with high pitches at the top."""
    heard = decibels[~np.isnan(decibels).all(axis=1)][::-1].astype(float)
    levels = (1 + (heard - heard.max()) / _LOUDNESS_RANGE) * (len(_SPECTROGRAM_COLOURS) - 1)
    steps = np.arange(len(_SPECTROGRAM_COLOURS))
    pixels = np.dstack([np.interp(levels, steps, channel) for channel in _SPECTROGRAM_COLOURS.T])
    return _webp(Image.fromarray(pixels.astype(np.uint8)).resize((side, side // 3)), side)


def _webp(image: Image.Image, side: int) -> bytes:
    image.thumbnail((side, side))
    is_tiny = max(image.size) <= 64  # it will be enlarged, and any loss with it
    image.save(file := io.BytesIO(), "WEBP", quality=85, method=0, lossless=is_tiny)
    return file.getvalue()


def wave(path: Path) -> bytes:
    """A sound file as a WAV."""
    from scipy.io import wavfile  # slow to import

    samples, rate = read_sound(path)
    wavfile.write(file := io.BytesIO(), rate, (32767 * samples.T.clip(-1, 1)).astype(np.int16))
    return file.getvalue()


def trace(samples: np.ndarray) -> Trace:
    """A line through the samples that breaks at gaps, and loses no peak of a long signal."""
    if np.isnan(samples).all():
        return Trace("", "", "")
    low, high = np.nanmin(samples), np.nanmax(samples)
    if len(samples) > 2 * _TRACE_POINTS:
        starts = np.linspace(0, len(samples), _TRACE_POINTS, endpoint=False).astype(int)
        extremes = [np.fmin.reduceat(samples, starts), np.fmax.reduceat(samples, starts)]
        samples = np.column_stack(extremes).ravel()
    across = np.linspace(0, _TRACE_WIDTH, len(samples))
    down = _TRACE_HEIGHT * (high - samples) / ((high - low) or 1)
    follows_gap = np.isnan(np.append(np.nan, down[:-1]))
    points = zip(np.where(follows_gap, "M", "L"), across.tolist(), down.tolist(), strict=True)
    path = "".join(f"{move}{x:.0f} {y:.1f}" for move, x, y in points if y == y)
    return Trace(path, plain_number(low, 3), plain_number(high, 3))
