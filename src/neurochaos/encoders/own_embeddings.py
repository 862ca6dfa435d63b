"""Embeddings that the user made, as columns of numbers or as one column of vectors."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.number_columns import as_numbers, read_number_columns
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.embedding_space import EmbeddingSpace
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

_SETTINGS = replace(EMBEDDINGS, temperature=3.6, pool_discount=0.25)
_LEAST_WIDTH, _SAMPLE_ROWS = 64, 20


@dataclass(frozen=True, eq=False)
class EmbeddingEncoder(Encoder):
    """Only a vector's direction counts, and its numbers are not standardised one by one."""

    keeps = "their embeddings"
    shown_as = "an embedding"
    joins_columns = True

    space: EmbeddingSpace

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        """Many numbers of both signs that have length 1 in each row are never measurements."""
        if len(free) < _LEAST_WIDTH:
            return []
        rows = spaced(len(cells), _SAMPLE_ROWS)
        if cells.are_numbers:
            positions, sample = free, np.asarray(cells.columns)[:, rows][free]
        else:
            found = {at: numbers for at in free if (numbers := as_numbers(cells, at))}
            positions, sample = list(found), np.array([one.values[rows] for one in found.values()])
        if len(positions) < _LEAST_WIDTH or not 0.3 < np.mean(sample < 0) < 0.7:
            return []
        lengths = np.linalg.norm(sample.astype(float).clip(-2, 2), axis=0)
        return [positions] if np.allclose(lengths, 1, atol=0.005) else []

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        if len(part.positions) == 1:
            vectors = _stack_vectors(part)
        else:
            vectors = read_number_columns(part.cells, part.positions, {}, None)
        width = known["vectors"].shape[1] if known else vectors.shape[1]
        if not vectors.size:
            vectors = np.zeros((len(vectors), width))
        if vectors.shape[1] != width:
            raise ValueError(
                f"The embeddings of {part.cells.origin} have {vectors.shape[1]} numbers, and the "
                f"model's have {width}: make them with the same network."
            )
        return {"vectors": np.nan_to_num(vectors.astype(np.float32), posinf=0, neginf=0)}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        return cls(EmbeddingSpace.learn(values["vectors"]))

    def encode(self, values: Values) -> np.ndarray:
        return self.space.inputs(values["vectors"])

    @property
    def views(self) -> list[View]:
        return [View("embedding", self.space.width, _SETTINGS)]

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        return {"embeddings": values["vectors"]}


def _stack_vectors(part: PartCells) -> np.ndarray:
    """A column of vectors as a matrix. An empty cell is a row of zeros, which is missing."""
    cells = [
        None if np.ndim(cell) == 0 and (not cell or cell != cell) else cell for cell in part.first
    ]
    shapes = {np.shape(cell) for cell in cells if cell is not None} or {(0,)}
    if len(shapes) > 1 or len(shape := shapes.pop()) != 1:
        raise ValueError(
            f"Column {part.cells.names[part.positions[0]]!r} of {part.cells.origin} does not hold "
            "vectors of one length. Embeddings are such a column, or several columns of numbers."
        )
    return np.array([np.zeros(shape) if cell is None else cell for cell in cells], np.float32)
