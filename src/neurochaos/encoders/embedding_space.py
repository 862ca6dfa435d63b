"""Embeddings as inputs: the direction in which a row differs from the usual one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neurochaos.readout.cosine import unit_rows
from neurochaos.readout.geometry import principal_axes

_SPREAD = 0.25  # of a typical input


@dataclass(frozen=True, eq=False)
class EmbeddingSpace:
    """The mean of the embeddings, and perhaps their main axes. A row of zeros is a missing one."""

    centre: np.ndarray
    axes: np.ndarray | None

    @classmethod
    def learn(cls, embeddings: np.ndarray, most_axes: int | None = None) -> Self:
        present = unit_rows(embeddings[embeddings.any(axis=1)].astype(np.float32))
        centre = present.sum(axis=0) / max(len(present), 1)
        if len(present) < 2 or not np.ptp(present, axis=0).any():
            return cls(centre, np.empty((0, len(centre)), np.float32))
        return cls(centre, principal_axes(present - centre)[1][:most_axes] if most_axes else None)

    @property
    def width(self) -> int:
        return len(self.centre if self.axes is None else self.axes)

    def inputs(self, embeddings: np.ndarray) -> np.ndarray:
        directions = unit_rows(unit_rows(embeddings.astype(np.float32)) - self.centre)
        directions[~embeddings.any(axis=1)] = 0
        if self.axes is not None:
            directions = unit_rows(directions @ self.axes.T)
        return directions * np.float32(_SPREAD * self.width**0.5)
