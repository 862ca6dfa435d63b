import numpy as np
import pytest
import soundfile

import neurochaos
from neurochaos import NeurochaosClassifier
from neurochaos.data.cells import objects
from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.data.sounds import AUDIBLE_BANDS, spectrogram
from neurochaos.encoders.base import PartCells
from neurochaos.encoders.sound import SoundEncoder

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


def test_numbers_are_no_sounds():
    with pytest.raises(ValueError, match="give the paths of sound files"):
        NeurochaosClassifier(kinds="sound").fit(np.ones((2, 1, 50)), [0, 1])


def read(paths, details, known=None):
    return SoundEncoder.read(PartCells(frame_cells(paths), [0], Options()), details, known)


@pytest.mark.parametrize(("rate", "pitches"), [(192_000, (25e3, 55e3)), (500_000, (110e3, 180e3))])
def test_ultrasound_counts(tmp_path, rate, pitches):
    rng, paths = np.random.default_rng(0), []
    for number, code in enumerate(Y):
        call = chirp(True, rate, 0.04, pitches[code] * rng.uniform(0.95, 1.05))
        paths.append(write(tmp_path / f"{number}.wav", call + rng.normal(0, 0.01, len(call)), rate))
    model = NeurochaosClassifier().fit(paths[:4], Y[:4])
    assert model.score(paths, Y) == 1
    assert model.unfamiliar([write(tmp_path / "slow.wav", chirp(True, 8000), 8000)]).all()


def test_empty_ultrasound_takes_no_room(tmp_path):
    paths = [write(tmp_path / f"{n}.wav", chirp(n, 192_000), 192_000) for n in (0, 1)]
    paths.append(write(tmp_path / "silence.wav", np.zeros(9000), 192_000))
    assert SoundEncoder.learn(read(paths, {"most_bands": 100}), {}, None).n_bands == AUDIBLE_BANDS


@pytest.mark.parametrize("decibels", [-50, -40, -30])
def test_faint_noise_around_a_sound_does_not_count(tmp_path, decibels):
    rng, trimmed, noisy = np.random.default_rng(0), [], []
    for number, rising in enumerate(Y):
        samples = chirp(rising, 8000, rng.uniform(0.3, 0.6), rng.uniform(700, 1100))
        before, after = rng.normal(0, 0.5 * 10 ** (decibels / 20), (2, 16_000))
        trimmed.append(write(tmp_path / f"{number}.wav", samples, 8000))
        noisy.append(write(tmp_path / f"noisy{number}.wav", np.r_[before, samples, after], 8000))
    model = NeurochaosClassifier().fit(trimmed[:6], Y[:6])
    np.testing.assert_allclose(model.predict_proba(noisy), model.predict_proba(trimmed), atol=0.05)


def test_a_sound_matches_what_an_old_model_keeps_of_it(clips):
    stored = []
    for path in clips:  # release 0.2.0 decoded with soundfile
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
        stored.append(spectrogram(samples.T, rate, AUDIBLE_BANDS))
    again = read(clips, {}, {"spectrograms": objects(stored)})["spectrograms"]
    assert [clip.tobytes() for clip in again] == [clip.tobytes() for clip in stored]
