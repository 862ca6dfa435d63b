"""Landmarks are the examples over again, as points in some space. A small model's file names them.

Any array of the cache is named in this way if its rows equal such points bit for bit. Any other is
kept as it is. The way from the examples to the points must not itself use a landmark.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from neurochaos._utils.threads import one_blas_thread
from neurochaos.data.dataset import Dataset
from neurochaos.data.identity import TEXTS
from neurochaos.encoders.text.words import is_little_text
from neurochaos.model.familiarity import as_points
from neurochaos.model.model import Model

# Loading must encode the examples again. Within these limits, that takes a few milliseconds.
_MOST_ROWS, _MOST_INPUTS, _MOST_VALUES = 500, 150_000, 300_000
_COSTLY_KINDS = ("signal", "sound")  # whose encoders run many filters along each row
_LEAST_INPUTS = 20_000  # in all rows: with fewer, the file is small anyway
_LEAST_BYTES = 2000  # of an array that is worth naming


@dataclass(frozen=True, eq=False)
class ExamplePoints:
    """`distinct` has positions among the examples, and `labelled` positions among those."""

    model: Model
    distinct: np.ndarray
    labelled: np.ndarray

    @cached_property
    def spaces(self) -> list[np.ndarray]:
        """The points in each space. They are made in the batches of learning, to round alike."""
        examples, readout = self.model.examples, self.model.readout
        rows = examples if len(self.distinct) == len(examples) else examples.select(self.distinct)
        with one_blas_thread():
            inputs = self.model.encoding.inputs(rows.values)
            stimuli = np.tanh(inputs)
            projections = readout.pool_ridge.projections if readout.pool_ridge else ()
            return [
                as_points(inputs),
                readout.points(stimuli[self.labelled]),
                *(projection.place(stimuli) for projection in projections),
            ]

    def name(self, array: np.ndarray) -> dict[str, Any] | None:
        """Where the array's rows are among the points, if they all are."""
        if array.ndim != 2 or array.nbytes < _LEAST_BYTES:
            return None
        for space, points in enumerate(self.spaces):
            if (points.shape[1], points.dtype) != (array.shape[1], array.dtype):
                continue
            places = {point.tobytes(): place for place, point in enumerate(points)}
            rows = [places.get(row.tobytes()) for row in array]
            if None not in rows:
                # The order in memory decides how a matrix product rounds.
                order = "F" if np.isfortran(array) else "C"
                layout = {"width": array.shape[1], "dtype": array.dtype.str, "order": order}
                return {"space": space, "rows": np.array(rows, np.int32), **layout}
        return None


@dataclass
class Blanks:
    """Stand-ins for the named arrays, from which to build the model that can then fill them."""

    _named: list[tuple[np.ndarray, dict[str, Any]]] = field(default_factory=list)

    def make(self, name: dict[str, Any]) -> np.ndarray:
        shape = len(name["rows"]), name["width"]
        if shape[0] * shape[1] > 100 * _MOST_INPUTS:
            raise ValueError(f"landmarks of shape {shape}")
        blank = np.full(shape, np.nan, name["dtype"], name["order"])
        self._named.append((blank, name))
        return blank

    def fill(self, points: ExamplePoints) -> None:
        for blank, name in self._named:
            blank[:] = points.spaces[name["space"]][name["rows"]]


def example_points(model: Model) -> ExamplePoints | None:
    """The model's points, if they are many enough to matter and quick to make again."""
    examples = model.examples
    n_inputs = len(examples) * sum(view.width for view in model.encoding.views)
    if not _LEAST_INPUTS <= n_inputs <= _MOST_INPUTS or not _is_quick_to_encode(examples):
        return None
    numbers = examples.number_rows()
    distinct = np.unique(numbers, return_index=True)[1]
    return ExamplePoints(model, distinct, np.unique(numbers[examples.labels.given]))


def _is_quick_to_encode(examples: Dataset) -> bool:
    if len(examples) > _MOST_ROWS or any(p.kind in _COSTLY_KINDS for p in examples.schema.parts):
        return False
    texts = (text for values in examples.values for text in values.get(TEXTS, ()))
    n_values = sum(array.size for array in examples.arrays)
    return n_values <= _MOST_VALUES and is_little_text(texts)
