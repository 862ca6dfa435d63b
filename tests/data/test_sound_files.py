import io
import socket
from pathlib import Path

import numpy as np
import pytest
import soundfile

from neurochaos.data.sound_files import MAX_SECONDS, read_sound
from neurochaos.web.media import wave

# Each holds 0.3 s of noise and then 1.7 s of a tone at 440 Hz.
SAMPLES = Path(__file__).parent / "sounds"


def write(path, samples, rate, *subtype):
    soundfile.write(path, samples, rate, *subtype)
    return path


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_file_is_read_whole_and_can_be_played(path):
    samples, rate = read_sound(path)
    assert samples.shape[1] / rate == pytest.approx(2.05, abs=0.11)
    end = samples[0, round(1.4 * rate) : round(1.9 * rate)]
    assert 2 * np.abs(np.fft.rfft(end)).argmax() == 440
    played, played_rate = soundfile.read(io.BytesIO(wave(path)), always_2d=True)
    assert played_rate == rate
    np.testing.assert_allclose(played.T, samples.clip(-1, 1), atol=1e-4)


@pytest.mark.parametrize("n_channels", [1, 2, 8])
@pytest.mark.parametrize(
    "form", ["wav PCM_U8", "wav PCM_24", "wav DOUBLE", "wav ULAW", "flac PCM_16", "aiff PCM_16"]
)
def test_lossless_samples_are_exact(tmp_path, form, n_channels):
    ending, subtype = form.split()
    noise = np.random.default_rng(0).uniform(-1, 1, (5000, n_channels))
    path = write(tmp_path / f"a.{ending}", noise, 8000, subtype)
    expected = soundfile.read(path, dtype="float32", always_2d=True)[0]
    np.testing.assert_array_equal(read_sound(path)[0], expected.T)


def test_a_tag_in_an_old_encoding_does_no_harm(tmp_path):
    with soundfile.SoundFile(path := tmp_path / "a.wav", "w", 8000, 1) as sound:
        sound.title = "Cafe"
        sound.write(np.full(4000, 0.5))
    assert b"Cafe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Cafe", b"Caf\xe9"))
    assert read_sound(path)[0].tolist() == [[0.5] * 4000]


def test_many_channels_in_planes(tmp_path):
    assert len(read_sound(write(tmp_path / "a.ogg", np.zeros((4000, 8)), 8000))[0]) == 8


def test_opus_has_the_rate_of_its_recording():
    assert read_sound(SAMPLES / "voice.opus")[1] == 16_000


def test_joined_files_of_two_rates_are_read_whole(tmp_path):
    parts = [write(tmp_path / f"{rate}.mp3", np.zeros(rate), rate) for rate in (44_100, 22_050)]
    (path := tmp_path / "both.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples, rate = read_sound(path)
    assert samples.shape[1] / rate == pytest.approx(2.05, abs=0.1)


def test_refusals(tmp_path):
    (tmp_path / "text.wav").write_text("not a sound")
    (tmp_path / "nothing.mp3").touch()
    (tmp_path / "long.mp3").write_bytes(160 * (SAMPLES / "no_xing_header.mp3").read_bytes())
    reasons = {
        tmp_path / "text.wav": "not a sound that can be decoded",
        tmp_path / "nothing.mp3": "not a sound that can be decoded",
        tmp_path / "absent.wav": "cannot be opened",
        write(tmp_path / "empty.wav", np.zeros(0), 8000): "no samples",
        write(tmp_path / "nan.wav", np.full(99, np.nan), 8000, "FLOAT"): "not numbers",
        write(tmp_path / "slow.wav", np.zeros(500), 250): "rate is under 1,000 Hz",
        write(tmp_path / "long.flac", np.zeros(1000 * (MAX_SECONDS + 1)), 1000): "300 seconds",
        tmp_path / "long.mp3": "300 seconds",
    }
    for path, reason in reasons.items():
        with pytest.raises(ValueError, match=reason):
            read_sound(path)


@pytest.mark.parametrize("name", ["list.m4a", "list.m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile {}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_file_cannot_name_another_or_a_url(tmp_path, playlist, name):
    write(tmp_path / "other.mp3", np.zeros(8000), 8000)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("other.mp3", f"http://127.0.0.1:{server.getsockname()[1]}/other.mp3"):
            (tmp_path / name).write_text(playlist.format(target))
            with pytest.raises(ValueError, match="not a sound"):
                read_sound(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()
