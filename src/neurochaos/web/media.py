"""Pictures and sounds in forms that every browser can show.

Files are decoded and encoded afresh, so nothing but pixels and samples ever reaches a page.
"""

import io
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from neurochaos.data.images import open_image
from neurochaos.data.sound_files import read_sound

EXCERPT_SECONDS = 15
_EXCERPT_RATE, _EXCERPT_BITS = 32_000, 48_000  # a second
_LOUDNESS_RANGE = 70  # decibels
_SPECTROGRAM_COLOURS = np.array([[16, 18, 38], [84, 39, 143], [226, 88, 96], [253, 231, 160]])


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


def excerpt(path: Path) -> bytes:
    """The start of a sound file as an MP3, which is small enough to put inside a report."""
    import av  # loads native libraries

    samples, rate = read_sound(path)
    mono = samples[:, : EXCERPT_SECONDS * rate].mean(axis=0, keepdims=True, dtype=np.float32)
    frame = av.AudioFrame.from_ndarray(mono.clip(-1, 1), "flt", "mono")
    frame.rate = rate
    with av.open(file := io.BytesIO(), "w", format="mp3") as container:
        stream = container.add_stream("mp3", _EXCERPT_RATE, layout="mono", bit_rate=_EXCERPT_BITS)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
