"""Sounds, seen twice: as a picture, which suits words, and as a signal, which suits noises."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.cells import Cells, objects
from neurochaos.data.dataset import Values
from neurochaos.data.media import holds_files, read_each
from neurochaos.data.options import Options
from neurochaos.data.signals import means_between
from neurochaos.data.sounds import N_BANDS, SILENCE, SOUND_ENDINGS, read_spectrogram
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.image.edges import FIELD_GAIN, N_FIELDS, edge_fields
from neurochaos.encoders.signal.encoder import SIGNALS
from neurochaos.encoders.signal.views import SeriesScale
from neurochaos.neurons.population import Population
from neurochaos.readout.views import View

# In decibels under a clip's peak: what is too faint to count, and the silence cut from its ends.
_RANGE, _TRIM = 40, 20
_PICTURE_FRAMES, _N_CEPSTRA = 32, 10
_SAMPLE = 100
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
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        cure = "give the paths of sound files, or use the kind 'signal'"
        part.refuse_numbers("sounds", cure, stacks_serve=False)
        silence = np.full((N_BANDS, 1), SILENCE, dtype=np.float16)
        spectrograms = read_each(part.cells, part.positions[0], _read_one, silence)
        return {"spectrograms": objects(spectrograms)}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        clips = values["spectrograms"]
        counts = [np.isfinite(clip[:, 0]).sum() for clip in clips]
        n_bands = int(np.quantile(counts, _ODD_RATES, method="lower"))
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


def _read_one(item: Any) -> np.ndarray:
    if not isinstance(item, Path):
        raise ValueError("it is not the path of a sound file")
    return read_spectrogram(item)


def _describe(spectrograms: np.ndarray, n_bands: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges in each clip's picture, and its cepstra as a series. Neither knows its volume."""
    cosines = np.cos(np.pi * np.outer(np.arange(_N_CEPSTRA), np.arange(0.5, n_bands)) / n_bands)
    pictures, cepstra = [], []
    for spectrogram in spectrograms:
        decibels = np.nan_to_num(spectrogram[:n_bands].astype(np.float32), nan=SILENCE)
        power = 10 ** ((decibels - decibels.max()) / 10)
        levels = 1 + np.log10(power + 10 ** (-_RANGE / 10)) * (10 / _RANGE)
        pictures.append(_picture(levels))
        totals = power.sum(axis=0)
        loud = np.flatnonzero(totals >= totals.max() * 10 ** (-_TRIM / 10))
        cepstra.append(cosines @ levels[:, loud[0] : loud[-1] + 1])
    return edge_fields(np.array(pictures, dtype=np.float32)), objects(cepstra)


def _picture(levels: np.ndarray) -> np.ndarray:
    """Levels (bands, frames) at a fixed width, of which each frame takes more the louder it is."""
    passed = np.cumulative_sum(levels.mean(axis=0) + 1e-4, include_initial=True, dtype=float)
    marks = np.linspace(0, passed[-1], _PICTURE_FRAMES + 1)
    return means_between(levels, np.interp(marks, passed, np.arange(len(passed))))
