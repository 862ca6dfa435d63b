"""Columns of categories."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.categories import read_categories
from neurochaos.data.cells import Cells, objects
from neurochaos.data.dataset import Values
from neurochaos.data.options import Options
from neurochaos.encoders import drift
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.number.scale import SOFTNESS, float_type
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import TABLES
from neurochaos.readout.views import View

_MOST_CATEGORIES = 256
_MOST_CELLS, _LEAST_CODE_WIDTH = 20_000_000, 24
# Two categories then lie as far apart as two typical numbers. Standardising inflates rare ones.
_SCALE = 0.5**0.5 * SOFTNESS
_MISSING, _UNSEEN = -1, -2


@dataclass(frozen=True, eq=False)
class CategoryEncoder(Encoder):
    """A centred one-hot code for each column's commonest categories.

    `columns` gives each category's column. In a large table that would take far more memory than
    the table does. So a column has at most `widest` inputs, and more categories get a random
    projection (Achlioptas 2003), which keeps them about as far apart.
    """

    keeps = "their categories"
    shown_as = "categories"
    joins_columns = True

    columns: np.ndarray
    categories: np.ndarray
    shares: np.ndarray
    widest: int

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        return [[position for position in free if cells.is_plain(position)]]

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        cells = part.cells
        categories = np.empty((len(cells), len(part.positions)), dtype=object)
        for place, at in enumerate(part.positions):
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
        widest = _widest_code(np.bincount(np.array(columns, np.intp)), len(values["categories"]))
        return cls(
            np.array(columns, np.intp), np.array(categories, object), np.array(shares), widest
        )

    def encode(self, values: Values) -> np.ndarray:
        cells, width = values["categories"], len(self.sources)
        inputs: np.ndarray = np.empty((len(cells), width), float_type(width))
        start = 0
        for column, rows, codes in self._codes:
            found = list(map(rows.get, cells[:, column].tolist(), repeat(_UNSEEN)))
            inputs[:, start : start + codes.shape[1]] = codes[found]
            start += codes.shape[1]
        return inputs

    @cached_property
    def _codes(self) -> list[tuple[int, dict[str, int], np.ndarray]]:
        """Each column, with the row of its table that each category has, and that table.

        A table's last two rows are for a category never seen and for a missing cell.
        """
        tables = []
        for column, start, n in zip(
            *np.unique(self.columns, return_index=True, return_counts=True), strict=True
        ):
            members = slice(start, start + n)
            codes = np.eye(n + 2, n) - self.shares[members]
            codes[_MISSING] = 0
            if n > self.widest:
                signs = np.random.default_rng(0).choice([-1, 1], (n, self.widest))
                codes = codes @ signs / np.sqrt(self.widest)
            rows = {"": _MISSING} | {name: row for row, name in enumerate(self.categories[members])}
            tables.append((column, rows, codes / _SCALE))
        return tables

    @property
    def views(self) -> list[View]:
        return [View("table", len(self.sources), TABLES)]

    @cached_property
    def sources(self) -> np.ndarray:
        columns, counts = np.unique(self.columns, return_counts=True)
        return np.repeat(columns, np.minimum(counts, self.widest))

    @classmethod
    def faults(cls, known: Values, new: Values, codes: np.ndarray) -> list[drift.Fault]:
        before, now = known["categories"], new["categories"]
        return [*_unseen(before, now), *drift.emptied(before, now, codes)]

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        return {"table": values["categories"]}


def _widest_code(counts: np.ndarray, n_rows: int) -> int:
    """The most inputs that a column may have, if the columns have these numbers of categories."""
    widths = np.arange(_LEAST_CODE_WIDTH, _MOST_CATEGORIES + 1)
    cells = n_rows * np.minimum(counts, widths[:, None]).sum(axis=1)
    return int(widths[cells <= _MOST_CELLS].max(initial=_LEAST_CODE_WIDTH))


def _unseen(known: np.ndarray, new: np.ndarray) -> Iterator[drift.Fault]:
    """The columns with far more new categories than the examples lead one to expect."""
    if len(new) < drift.FEWEST_ROWS_FOR_GAPS:
        return
    columns = zip(known.T.tolist(), drift.sample(new).T.tolist(), strict=True)
    for place, (before, now) in enumerate(columns):
        if unseen := set(now).difference(before, [""]):
            found = [cell for cell in now if cell in unseen]
            # The Good-Turing estimate: each category that was seen once hints at one that was not.
            n_once = sum(count == 1 for count in Counter(before).values())
            expected = min(2 * (n_once + 4) / len(before), 0.59)
            if len(found) / len(now) > 0.4 + expected and n_once < len(before) / 2:
                learned = drift.typical(known[:, place])
                yield drift.Fault(place, drift.UNSEEN, learned, drift.typical(objects(found)))
