"""Sound files as spectrograms: the level of each band of pitch, every hundredth of a second.

Model files keep these spectrograms, so the bands and the frames must never change.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurochaos._utils.blocks import row_blocks

SOUND_ENDINGS = (".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff")
MAX_SECONDS = 300
LEAST_RATE = 1000
N_BANDS, FRAMES_A_SECOND = 48, 100
SILENCE = -200.0  # decibels
_FRAME_SECONDS = 0.032
_LOWEST_HZ, _HIGHEST_HZ = 20, 16_000
_SAMPLES_AT_ONCE = 250_000


def read_spectrogram(path: Path) -> np.ndarray:
    """Decibels (bands, frames), with NaN in the bands that the file's rate is too low for."""
    import soundfile  # loads a native library

    try:
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            rate = sound.samplerate
            if rate < LEAST_RATE:
                raise ValueError(f"its rate is under {LEAST_RATE:,} Hz: pass it as a signal")
            if sound.frames > MAX_SECONDS * rate:
                raise ValueError(f"it is over the limit of {MAX_SECONDS} seconds: cut it shorter")
            samples = sound.read(dtype="float32", always_2d=True)
    except soundfile.SoundFileError:
        raise ValueError("it is not a sound that can be decoded") from None
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None
    if not samples.size or not np.abs(samples).max() < 1e12:
        raise ValueError("it has no samples, or some that are not numbers")
    return spectrogram(samples.T, rate)


def spectrogram(channels: np.ndarray, rate: int) -> np.ndarray:
    """The spectrogram of samples (channels, time), which does not depend on their rate."""
    size = round(_FRAME_SECONDS * rate)
    window = np.hanning(size + 1)[:-1].astype(np.float32)
    window /= window.sum()
    n_frames = 1 + channels.shape[1] * FRAMES_A_SECOND // rate
    starts = np.arange(n_frames) * rate // FRAMES_A_SECOND
    bands = _bands(size, rate)
    power = np.zeros((n_frames, N_BANDS), dtype=np.float32)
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
def _bands(size: int, rate: int) -> np.ndarray:
    """Triangles (frequencies, bands), evenly spaced on the mel scale, up to half the rate."""
    edges = np.geomspace(_LOWEST_HZ + 700, _HIGHEST_HZ + 700, N_BANDS + 2) - 700
    below, centres, above = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(size, 1 / rate)[:, None]
    weights = np.minimum((hertz - below) / (centres - below), (above - hertz) / (above - centres))
    return (np.maximum(weights, 0) * (above <= rate / 2)).astype(np.float32)
