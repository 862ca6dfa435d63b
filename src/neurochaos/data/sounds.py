"""Sound files as spectrograms: the level of each band of pitch, every hundredth of a second.

Model files keep these spectrograms, so the bands and the frames must never change.
"""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurochaos._utils.blocks import row_blocks

SOUND_ENDINGS = (
    *(".wav", ".aif", ".aiff", ".aifc", ".caf", ".flac"),
    *(".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".amr", ".3gp", ".3ga", ".weba", ".wma"),
)
# Every spectrogram has the audible bands, up to 16 kHz. The rest go on to about 500 kHz.
AUDIBLE_BANDS, ALL_BANDS = 48, 100
FRAMES_A_SECOND = 100
SILENCE = -200.0  # decibels
_FRAME_SECONDS = 0.032
_LOWEST_HZ, _HIGHEST_AUDIBLE_HZ = 20, 16_000
_SAMPLES_AT_ONCE = 250_000


def spectrogram(channels: np.ndarray, rate: int, most_bands: int = ALL_BANDS) -> np.ndarray:
    """Decibels (bands, frames) of samples (channels, time), which do not depend on their rate.

    Where the rate is too low for a band, an audible one is NaN and a higher one is left off.
    """
    size = round(_FRAME_SECONDS * rate)
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    window /= window.sum()
    n_frames = 1 + channels.shape[1] * FRAMES_A_SECOND // rate
    starts = np.arange(n_frames) * rate // FRAMES_A_SECOND
    bands = _bands(size, rate, most_bands)
    power = np.zeros((n_frames, bands.shape[1]), dtype=np.float32)
    # Powers are averaged, not samples, as channels in opposite phase would cancel.
    for samples in channels:
        frames = sliding_window_view(np.pad(samples - samples.mean(), (size // 2, size)), size)
        for block in row_blocks(n_frames, size, _SAMPLES_AT_ONCE):
            spectra = np.fft.rfft(frames[starts[block]] * window)
            power[block] += (spectra.real**2 + spectra.imag**2) @ bands
    decibels = 10 * np.log10(power.T / len(channels) + 10 ** (SILENCE / 10))
    decibels[~bands.any(axis=0)] = np.nan
    return decibels.astype(np.float16, order="C")


@lru_cache(maxsize=16)
def _bands(size: int, rate: int, most: int) -> np.ndarray:
    """Triangles (frequencies, bands), evenly spaced on the mel scale, up to half the rate."""
    step = ((_HIGHEST_AUDIBLE_HZ + 700) / (_LOWEST_HZ + 700)) ** (1 / (AUDIBLE_BANDS + 1))
    # Rounded, so that the last audible band ends exactly at half of a rate of 32 kHz.
    edges = np.round((_LOWEST_HZ + 700) * step ** np.arange(most + 2) - 700, 8)
    edges = edges[: max(AUDIBLE_BANDS + 2, np.count_nonzero(edges <= rate / 2))]
    below, centres, above = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    weights = np.minimum((hertz - below) / (centres - below), (above - hertz) / (above - centres))
    return (np.maximum(weights, 0) * (above <= rate / 2)).astype(np.float32)
