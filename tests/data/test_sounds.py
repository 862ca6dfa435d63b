import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.data.sounds import spectrogram


def chirp(rising, rate, seconds=0.5, pitch=900):
    times = np.arange(round(seconds * rate)) / rate
    hertz = pitch + 1200 * (times / seconds if rising else 1 - times / seconds)
    return 0.5 * np.sin(2 * np.pi * hertz.cumsum() / rate) * np.hanning(len(times))


@given(st.sampled_from([11025, 16000, 22050, 44100, 48000, 96000]), st.integers(300, 2000))
def test_a_spectrogram_does_not_depend_on_the_rate(rate, pitch):
    low, high = (spectrogram(chirp(True, r, pitch=pitch)[None], r) for r in (8000, rate))
    high = high[: len(low)]
    is_loud = low > np.nanmax(low) - 30
    assert is_loud.sum() > 50
    np.testing.assert_allclose(
        high[:, : low.shape[1] - 1][is_loud[:, :-1]], low[:, :-1][is_loud[:, :-1]], atol=1
    )
