"""Sound files as samples. FFmpeg decodes them all, through PyAV."""

import io
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from av import AudioFrame, AudioLayout, AudioStream, Packet
    from av.container import InputContainer

MAX_SECONDS = 300
LEAST_RATE = 1000
# FFmpeg knows a format by its content, and some, such as playlists, name other files and URLs.
# So it gets only formats that hold their own sound, and no protocol with which to open anything.
_OPTIONS = {
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,ogg,w64,wav",
    "protocol_whitelist": "none",
    # It would search every WAV's first packets for another format, which is most of a short read.
    "max_probe_packets": "1",
}
# Players pass over a packet that does not decode, such as a tag or a last one that was cut short.
_MOST_DAMAGED = 0.05
# In seconds. A packet that claims more, as the last of some Ogg files does, is not believed.
_LONGEST_PACKET = 1.0
# PyAV before 18.1 crashes on a frame of more planes than this, unless they are interleaved first.
_MOST_PLANES = 7
_NOT_A_SOUND = "it is not a sound that can be decoded"


class _File(io.FileIO):
    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """FFmpeg tries places before a short file's start, and PyAV would print the error."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


def read_sound(path: Path) -> tuple[np.ndarray, int]:
    """The samples (channels, time) of a file's first sound track, and their rate."""
    import av  # loads native libraries

    try:
        file = _File(path)
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None
    # Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
    is_strict = int(av.__version__.split(".")[0]) < 19
    lenience: dict[str, Any] = {"metadata_errors": "ignore"} if is_strict else {}
    try:
        with file, av.open(file, "r", container_options=_OPTIONS, **lenience) as sound:
            samples, rate = _decode(sound)
    except (av.FFmpegError, OSError):
        raise ValueError(_NOT_A_SOUND) from None
    if not np.abs(samples).max() < 1e12:
        raise ValueError("it has samples that are not numbers")
    return samples, rate


def _decode(container: "InputContainer") -> tuple[np.ndarray, int]:
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        raise ValueError(_NOT_A_SOUND)
    stream = container.streams.audio[0]
    frames = _frames(_packets(container, stream))
    if (first := next(frames, None)) is None:
        raise ValueError("it has no samples")
    rate = min(first.rate, _recorded_rate(stream) or first.rate)
    if rate < LEAST_RATE:
        raise ValueError(f"its rate is under {LEAST_RATE:,} Hz: pass it as a signal")
    pieces = list(map(_as_floats, _conform(chain([first], frames), first.layout, rate)))
    if not pieces:
        raise ValueError("it has no samples")
    return np.concatenate(pieces, axis=1), rate


def _packets(container: "InputContainer", stream: "AudioStream") -> list["Packet"]:
    """The track's packets. They tell its length without decoding, and a header may not."""
    packets, seconds, seconds_a_tick = [], 0.0, float(stream.time_base or 0)
    for packet in container.demux(stream):
        packets.append(packet)
        seconds += min((packet.duration or 0) * seconds_a_tick, _LONGEST_PACKET)
        _check_length(seconds)
    return packets


def _frames(packets: list["Packet"]) -> Iterator["AudioFrame"]:
    import av

    n_damaged, seconds = 0, 0.0
    for packet in packets:
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            n_damaged += 1
            if n_damaged > 1 + _MOST_DAMAGED * len(packets):
                raise ValueError("it is damaged") from None
            continue
        for frame in frames:
            seconds += frame.samples / frame.rate
            _check_length(seconds)
            yield frame


def _check_length(seconds: float) -> None:
    # Lossy encoders pad a sound, which must not take it over the limit.
    if seconds > MAX_SECONDS + 0.5:
        raise ValueError(f"it is over the limit of {MAX_SECONDS} seconds: cut it shorter")


def _recorded_rate(stream: "AudioStream") -> int:
    """Opus always decodes at 48 kHz, but its header has the recording's rate (RFC 7845)."""
    header = stream.codec_context.extradata or b""
    return int.from_bytes(header[12:16], "little") if header.startswith(b"OpusHead") else 0


def _conform(
    frames: Iterator["AudioFrame"], layout: "AudioLayout", rate: int
) -> Iterator["AudioFrame"]:
    """Frames of one layout and rate, which files that were joined may not have."""
    import av

    for form, alike in groupby(frames, lambda frame: (frame.layout.name, frame.rate)):
        # A resampler takes longer to start than a short clip takes to read.
        if form == (layout.name, rate) and layout.nb_channels <= _MOST_PLANES:
            yield from alike
        else:
            resampler = av.AudioResampler("flt", layout, rate)
            for frame in chain(alike, [None]):  # None flushes it
                yield from resampler.resample(frame)


def _as_floats(frame: "AudioFrame") -> np.ndarray:
    """Samples (channels, time) from -1 to 1."""
    stored = frame.to_ndarray()
    samples = (stored if frame.format.is_planar else stored.reshape(frame.samples, -1).T).astype(
        "f4"
    )
    if stored.dtype.kind != "f":
        samples /= 2 ** (frame.format.bits - 1)
    return samples - 1 if stored.dtype.kind == "u" else samples
