"""Sounds, seen twice: as a picture, which suits words, and as a signal, which suits noises."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.cells import Cells, objects
from neurochaos.data.dataset import Values
from neurochaos.data.media import holds_files, read_each
from neurochaos.data.options import Options
from neurochaos.data.signals import means_between
from neurochaos.data.sound_files import read_sound
from neurochaos.data.sounds import ALL_BANDS, AUDIBLE_BANDS, SILENCE, SOUND_ENDINGS, spectrogram
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.image.edges import FIELD_GAIN, N_FIELDS, edge_fields
from neurochaos.encoders.signal.encoder import SIGNALS
from neurochaos.encoders.signal.views import SeriesScale
from neurochaos.neurons.population import Population
from neurochaos.readout.views import View

# In decibels under a clip's peak: what is too faint to count, and the silence cut from its ends.
_RANGE, _TRIM = 40, 20
_FLOOR = 10 ** (-_RANGE / 10)
# Background noise lies this far under the peak, and holds its level within the next figure.
_FAINT, _STEADY = 10, 2
_LEAST_BACKGROUND_FRAMES = 50
# A frame stands out from the background if its bands have this many times the power, on average.
_STANDS_OUT = 2.0
_PICTURE_FRAMES, _N_CEPSTRA = 32, 10
_SAMPLE = 100
# How far two decoders may differ: in decibels, and in frames at the end of a clip.
_ROUNDING, _PADDING = 0.2, 4
# The share of clips that may lack the highest band in use, because their rate is lower.
_ODD_RATES = 0.05


@dataclass(frozen=True, eq=False)
class SoundEncoder(Encoder):
    """Only the lowest `n_bands` count, so that a file's rate cannot stand in for its class."""

    keeps = "the spectrograms of their sounds"
    shown_as = "sounds"
    form = "sound"

    n_bands: int
    centre: np.ndarray
    scale: SeriesScale

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        return [[at] for at in free if holds_files(cells, at, SOUND_ENDINGS)]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        return {"most_bands": ALL_BANDS}

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        cure = "give the paths of sound files, or use the kind 'signal'"
        part.refuse_numbers("sounds", cure, stacks_serve=False)
        silence = np.full((AUDIBLE_BANDS, 1), SILENCE, dtype=np.float16)
        # A model file that does not say has only the audible bands, and from another decoder.
        read = partial(_read_one, most_bands=details.get("most_bands", AUDIBLE_BANDS))
        clips = read_each(part.cells, part.positions[0], read, silence)
        if known and "most_bands" not in details:
            clips = _as_stored(clips, known["spectrograms"])
        return {"spectrograms": objects(clips)}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        clips = values["spectrograms"]
        n_bands = _bands_in_use(clips)
        fields, cepstra = _describe(clips[spaced(len(clips), _SAMPLE)], n_bands)
        return cls(n_bands, fields.mean(axis=0), SeriesScale.learn(cepstra, population))

    def encode(self, values: Values) -> np.ndarray:
        clips = values["spectrograms"]
        inputs = np.empty((len(clips), N_FIELDS + sum(self.scale.widths)), dtype=np.float32)
        for rows in row_blocks(len(clips), 1, _SAMPLE):
            fields, cepstra = _describe(clips[rows], self.n_bands)
            inputs[rows, :N_FIELDS] = FIELD_GAIN * (fields - self.centre)
            inputs[rows, N_FIELDS:] = self.scale.inputs(cepstra)
        return inputs

    @property
    def views(self) -> list[View]:
        return [View("sound picture", N_FIELDS, SIGNALS), *self.scale.views("sound", SIGNALS, 1.0)]


def _read_one(item: Any, most_bands: int) -> np.ndarray:
    if not isinstance(item, Path):
        raise ValueError("it is not the path of a sound file")
    return spectrogram(*read_sound(item), most_bands)


def _as_stored(clips: list[np.ndarray], stored: np.ndarray) -> list[np.ndarray]:
    """Each clip as a model has it already, if only a decoder's rounding tells the two apart.

    A new label for that clip then replaces the old one, and does not contradict it.
    """
    lengths, peaks = np.array([(old.shape[1], np.nanmax(old)) for old in stored], dtype=float).T
    matched = []
    for clip in clips:
        peak = float(np.nanmax(clip))
        is_alike = (abs(lengths - clip.shape[1]) <= _PADDING) & (abs(peaks - peak) < _ROUNDING)
        body = clip[:, : max(clip.shape[1] - 2 * _PADDING, 1)]
        cells = np.nonzero(body >= np.nanmax(body) - _RANGE)
        same = (old for old in stored[is_alike] if abs(old[cells] - clip[cells]).max() < _ROUNDING)
        matched.append(next(same, clip))
    return matched


def _bands_in_use(spectrograms: np.ndarray) -> int:
    """The bands that nearly all the clips' rates allow, less any ultrasound that none has."""
    counts = [np.isfinite(clip[:, 0]).sum() for clip in spectrograms]
    allowed = int(np.quantile(counts, _ODD_RATES, method="lower"))
    if allowed <= AUDIBLE_BANDS:
        return allowed
    peaks = (clip.max(axis=1) for clip in spectrograms if len(clip) > AUDIBLE_BANDS)
    highest = max(_span(bands > max(bands.max() - _RANGE, SILENCE)).stop for bands in peaks)
    return min(max(highest, AUDIBLE_BANDS), allowed)


def _describe(spectrograms: np.ndarray, n_bands: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges in each clip's picture, and its cepstra as a series. Neither knows its volume."""
    cosines = np.cos(np.pi * np.outer(np.arange(_N_CEPSTRA), np.arange(0.5, n_bands)) / n_bands)
    pictures, cepstra = [], []
    for clip in spectrograms:
        decibels = np.full((n_bands, clip.shape[1]), SILENCE, dtype=np.float32)
        decibels[: len(clip)] = np.nan_to_num(clip[:n_bands], nan=SILENCE)
        power = 10 ** ((decibels - decibels.max()) / 10)
        power = power[:, ~_is_background(power)]
        levels = 1 + np.log10(power + _FLOOR) * (10 / _RANGE)
        pictures.append(_picture(levels))
        cepstra.append(cosines @ levels[:, _loud_span(power, _TRIM)])
    return edge_fields(np.array(pictures, dtype=np.float32)), objects(cepstra)


def _is_background(power: np.ndarray) -> np.ndarray:
    """The frames before and after a sound that hold only a faint, steady noise.

    This is voice activity detection, by each band's ratio to the noise's median spectrum.
    """
    is_around = np.ones(power.shape[1], dtype=bool)
    is_around[_loud_span(power, _FAINT)] = False
    around = power[:, is_around & (power.sum(axis=0) > _FLOOR)] + _FLOOR
    if around.shape[1] < _LEAST_BACKGROUND_FRAMES:
        return np.zeros_like(is_around)
    decibels = 10 * np.log10(around).mean(axis=0)
    is_steady = np.abs(decibels - np.median(decibels)) < _STEADY
    if is_steady.sum() < max(_LEAST_BACKGROUND_FRAMES, len(is_steady) / 2):
        return np.zeros_like(is_around)  # the sound itself is fading
    noise = np.median(around[:, is_steady], axis=1, keepdims=True)
    return is_around & (((power + _FLOOR) / noise).mean(axis=0) < _STANDS_OUT)


def _loud_span(power: np.ndarray, decibels: float) -> slice:
    """From the first frame to the last that is within so many decibels of the loudest."""
    totals = power.sum(axis=0)
    return _span(totals >= totals.max() * 10 ** (-decibels / 10))


def _span(mask: np.ndarray) -> slice:
    found = np.flatnonzero(mask)
    return slice(found[0], found[-1] + 1) if len(found) else slice(0, 0)


def _picture(levels: np.ndarray) -> np.ndarray:
    """Levels (bands, frames) at a fixed width, of which each frame takes more the louder it is."""
    passed = np.append(0, np.cumsum(levels.mean(axis=0) + 1e-4, dtype=float))
    marks = np.linspace(0, passed[-1], _PICTURE_FRAMES + 1)
    return means_between(levels, np.interp(marks, passed, np.arange(len(passed))))
