"""Columns of numbers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.number_columns import as_numbers, read_number_columns, unit_of
from neurochaos.data.options import Options
from neurochaos.encoders import drift
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.number.proportions import Proportions, learn_proportions
from neurochaos.encoders.number.scale import NumberScale, float_type, learn_scale
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import TABLES
from neurochaos.readout.views import View

# What a column's proportion counts for beside its value, before any evidence.
_PROPORTIONS_WEIGHT = 0.35


@dataclass(frozen=True, eq=False)
class NumberEncoder(Encoder):
    """One input for each column that varies, then the proportions of positive measurements.

    The rows of `imputations` replace a cell that is left-censored, right-censored and missing.
    """

    keeps = "their numbers"
    shown_as = "numbers"
    form = "numbers"
    joins_columns = True

    imputations: np.ndarray
    scale: NumberScale
    proportions: Proportions | None

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        return [free if cells.are_numbers else [at for at in free if as_numbers(cells, at)]]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        """The units go by the column's place in the part."""
        units = [] if part.cells.are_numbers else [unit_of(part.cells, at) for at in part.positions]
        return {"units": {place: unit for place, unit in enumerate(units) if unit}}

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        units, before = details["units"], known["numbers"] if known else None
        return {"numbers": read_number_columns(part.cells, part.positions, units, before)}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        imputations = _learn_imputations(values["numbers"])
        numbers = _fill(values["numbers"], imputations)
        scale = learn_scale(numbers, float_type(numbers.shape[1]))
        return cls(imputations, scale, learn_proportions(numbers))

    def encode(self, values: Values) -> np.ndarray:
        numbers = _fill(values["numbers"], self.imputations)
        if self.proportions is None:
            return self.scale.inputs(numbers)
        return np.hstack([self.scale.inputs(numbers), self.proportions.inputs(numbers)])

    @property
    def views(self) -> list[View]:
        table = View("table", len(self.scale.columns), TABLES)
        if self.proportions is None:
            return [table]
        width = len(self.proportions.sources)
        weight = _PROPORTIONS_WEIGHT * width / table.width
        return [table, View("proportions", width, replace(TABLES, rough=False), weight)]

    @property
    def sources(self) -> np.ndarray:
        if self.proportions is None:
            return self.scale.columns
        return np.concatenate([self.scale.columns, self.proportions.sources])

    @classmethod
    def faults(cls, known: Values, new: Values, codes: np.ndarray) -> list[drift.Fault]:
        before, now = known["numbers"], new["numbers"]
        emptied = drift.emptied(before, now, codes)
        is_off = drift.off_scale(before, drift.sample(now))
        is_off[[fault.place for fault in emptied]] = False
        off = np.flatnonzero(is_off).tolist()
        return emptied + [drift.rescaled(at, drift.typical(before[:, at]), now) for at in off]

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        return {"table": values["numbers"]}


@np.errstate(over="ignore")
def _learn_imputations(numbers: np.ndarray) -> np.ndarray:
    is_off_scale = np.isinf(numbers)
    measured = np.where(is_off_scale, np.nan, numbers) if is_off_scale.any() else numbers
    low, high = np.fmin.reduce(measured), np.fmax.reduce(measured)

    def step_past(end: np.ndarray) -> np.ndarray:
        # Half a detection limit is the custom, but not if it would dwarf the measured range.
        step = np.minimum(np.abs(end) / 2, np.where(high > low, high - low, np.inf))
        return np.where(step > 0, step, 1)

    # Where every filled cell has the same mark, a blank is the other answer and not a gap.
    is_mark = low == high
    is_mark[is_mark] = (low[is_mark] == 1) | ((numbers[:, is_mark] == low[is_mark]).sum(axis=0) > 2)
    return np.array([low - step_past(low), high + step_past(high), np.where(is_mark, 0, np.nan)])


def _fill(numbers: np.ndarray, imputations: np.ndarray) -> np.ndarray:
    if np.isfinite(numbers).all():
        return numbers
    return np.select(
        [numbers == -np.inf, numbers == np.inf, np.isnan(numbers)], [*imputations], numbers
    )
