import numpy as np
import pytest
import soundfile

import neurochaos
from neurochaos import NeurochaosClassifier
from neurochaos.data.sounds import MAX_SECONDS, read_spectrogram

Y = np.arange(16) % 2


def chirp(rising, rate, seconds=0.5, pitch=900):
    times = np.arange(round(seconds * rate)) / rate
    hertz = pitch + 1200 * (times / seconds if rising else 1 - times / seconds)
    return 0.5 * np.sin(2 * np.pi * hertz.cumsum() / rate) * np.hanning(len(times))


def write(path, samples, rate):
    soundfile.write(path, samples, rate)
    return path


@pytest.fixture
def clips(tmp_path):
    """The rate of the first four clips follows their class, and that of the rest does not."""
    rng, paths = np.random.default_rng(0), []
    for number, rising in enumerate(Y):
        rate = [8000, 44100][rising if number < 4 else 1 - rising]
        samples = chirp(rising, rate, rng.uniform(0.3, 0.8), rng.uniform(700, 1100))
        samples = np.pad(samples, rng.integers(0, rate // 2)) * rng.uniform(0.05, 1)
        samples = np.column_stack([samples, -samples]) if number % 3 else samples
        ending = ["wav", "flac", "ogg", "mp3"][number // 2 % 4]
        paths.append(write(tmp_path / f"{number}.{ending}", samples, rate))
    return paths


def test_any_format_rate_length_and_volume(clips, tmp_path):
    model = NeurochaosClassifier().fit(clips[:4], Y[:4])
    assert model.score(list(map(str, clips)), Y) == 1
    together = model.predict_proba(clips)
    np.testing.assert_allclose(model.predict_proba(clips[5:6]), together[5:6], atol=1e-3)
    neurochaos.save(model, tmp_path / "sounds.model")
    for path in clips[:4]:
        path.unlink()
    loaded = neurochaos.load(tmp_path / "sounds.model").partial_fit(clips[4:6], Y[4:6])
    assert loaded.score(clips[6:], Y[6:]) == 1


def test_silence_and_a_single_sample_are_answered_but_unfamiliar(clips, tmp_path):
    odd = [write(tmp_path / f"odd{n}.wav", np.zeros(n), 8000) for n in (1, 8000)]
    model = NeurochaosClassifier().fit(clips, Y)
    np.testing.assert_allclose(model.predict_proba(odd).sum(axis=1), 1)
    assert model.unfamiliar(odd).all()


def test_refusals(tmp_path):
    (tmp_path / "text.wav").write_text("not a sound")
    reasons = {
        tmp_path / "text.wav": "not a sound that can be decoded",
        tmp_path / "absent.wav": "cannot be opened",
        write(tmp_path / "empty.wav", np.zeros(0), 8000): "no samples",
        write(tmp_path / "slow.wav", np.zeros(500), 250): "rate is under 1,000 Hz",
        write(tmp_path / "long.flac", np.zeros(1000 * MAX_SECONDS + 1), 1000): "300 seconds",
    }
    for path, reason in reasons.items():
        with pytest.raises(ValueError, match=reason):
            read_spectrogram(path)
    with pytest.raises(ValueError, match="give the paths of sound files"):
        NeurochaosClassifier(kinds="sound").fit(np.ones((2, 1, 50)), [0, 1])
