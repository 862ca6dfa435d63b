"""Columns of categories."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.categories import read_categories
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, Encoder
from neurochaos.encoders.number_scale import SOFTNESS
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import TABLES
from neurochaos.readout.views import View

_MOST_CATEGORIES = 256
# Two categories then lie as far apart as two typical numbers. Standardising inflates rare ones.
_SCALE = 0.5**0.5 * SOFTNESS
_MISSING, _UNSEEN = -1, -2


@dataclass(frozen=True, eq=False)
class CategoryEncoder(Encoder):
    """One input for each of a column's commonest categories: 1 or 0, less the category's share.

    `columns` gives each category's column.
    """

    keeps = "their categories"
    shown_as = "categories"
    joins_columns = True

    columns: np.ndarray
    categories: np.ndarray
    shares: np.ndarray

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        return [[position for position in free if cells.is_plain(position)]]

    @classmethod
    def read(
        cls,
        cells: Cells,
        positions: list[int],
        details: Details,
        options: Options,
        known: Values | None,
    ) -> Values:
        categories = np.empty((len(cells), len(positions)), dtype=object)
        for place, at in enumerate(positions):
            before = dict.fromkeys(known["categories"][:, place].tolist()) if known else {}
            categories[:, place] = read_categories(cells.columns[at], at in cells.declared, before)
        return {"categories": categories}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        columns, categories, shares = [], [], []
        for column, cells in enumerate(values["categories"].T.tolist()):
            counts = Counter(cells)
            if len(counts) > 2:  # with only one mark, a blank is the other answer and not a gap
                del counts[""]
            if len(counts) > 1:
                total = counts.total()
                for category, count in counts.most_common(_MOST_CATEGORIES):
                    columns.append(column)
                    categories.append(category)
                    shares.append(count / total)
        if len(categories) > limits.COLUMNS:
            raise ValueError(
                f"X has {len(categories):,} categories; the limit is {limits.COLUMNS:,} in all."
            )
        return cls(np.array(columns, np.intp), np.array(categories, object), np.array(shares))

    def encode(self, values: Values) -> np.ndarray:
        cells = values["categories"]
        found = np.full(cells.shape, _MISSING)
        for column, inputs in self._inputs_by_column.items():
            found[:, column] = list(map(inputs.get, cells[:, column].tolist(), repeat(_UNSEEN)))
        found = found[:, self.columns]
        marks = (found == np.arange(len(self.columns))) - self.shares
        marks[found == _MISSING] = 0
        return marks / _SCALE

    @cached_property
    def _inputs_by_column(self) -> dict[int, dict[str, int]]:
        inputs: dict[int, dict[str, int]] = {}
        for number, column in enumerate(self.columns.tolist()):
            inputs.setdefault(column, {"": _MISSING})[self.categories[number]] = number
        return inputs

    @property
    def views(self) -> list[View]:
        return [View("table", len(self.columns), TABLES)]

    @property
    def sources(self) -> np.ndarray:
        return self.columns
