"""Embeddings as inputs: the direction in which a row differs from the usual one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neurochaos.readout.cosine import lengths, unit_rows
from neurochaos.readout.geometry import principal_axes

_SPREAD = 0.25  # of a typical input
_FULL_LENGTH = 0.6  # as a share of the median length


@dataclass(frozen=True, eq=False)
class EmbeddingSpace:
    """The mean of the embeddings, and perhaps their principal axes. A row of zeros is missing.

    An embedding that is shorter than `full_length` says less than usual, so its inputs shrink.
    """

    centre: np.ndarray
    axes: np.ndarray | None
    full_length: float

    @classmethod
    def learn(cls, embeddings: np.ndarray, most_axes: int | None = None) -> Self:
        present = embeddings[embeddings.any(axis=1)].astype(np.float32)
        directions = unit_rows(present)
        if len(present) < 2 or not np.ptp(directions, axis=0).any():
            return cls(np.zeros(present.shape[1], np.float32), present[:0], 1.0)
        centre = directions.mean(axis=0)
        axes = None
        if most_axes is not None and most_axes < len(centre):
            # Half precision halves their part of a model file, and embeddings have no more.
            axes = principal_axes(directions - centre)[1][:most_axes].astype(np.float16)
        return cls(centre, axes, _FULL_LENGTH * float(np.median(lengths(present))))

    @property
    def width(self) -> int:
        return len(self.centre if self.axes is None else self.axes)

    def inputs(self, embeddings: np.ndarray) -> np.ndarray:
        embeddings = embeddings.astype(np.float32)
        directions = unit_rows(embeddings) - self.centre
        if self.axes is not None:
            directions = directions @ self.axes.T
        fullness = np.minimum(np.linalg.norm(embeddings, axis=1) / self.full_length, 1)
        return unit_rows(directions) * (_SPREAD * self.width**0.5 * fullness[:, None])
