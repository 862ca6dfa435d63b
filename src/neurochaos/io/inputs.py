"""Turn a block of cells into a model's inputs, and account for each cell that will not turn."""

import re
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import is_missing, read_categories
from neurochaos.data.numbers import AmbiguousNumberError, read_numbers, read_plain
from neurochaos.io.plain import PlainLines
from neurochaos.io.recipe import Recipe
from neurochaos.io.table import Block, Table

_RUN_TOGETHER = re.compile(r"-?[\d.]*\d[ ;]+-?[\d.]*\d")
_SHOWN = 4


class InputReader:
    """Reads the recipe's columns from a table, matching them by name."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        found = {name: table.find(name) for name in recipe.inputs}
        if missing := [repr(name) for name, position in found.items() if position is None]:
            raise ValueError(
                f"{table.path} ({table.description}) lacks {listing(missing)}, which the model "
                f"needs; its columns are {listing(table.names)}."
            )
        self.positions = {name: at for name, at in found.items() if at is not None}
        if len(set(self.positions.values())) < len(found):
            raise ValueError(
                f"{table.path} has one column for two of the model's: check its names."
            )
        if recipe.width and not table.has_header:
            label_was_last = recipe.label == f"column_{recipe.width}"
            if len(table.names) not in (recipe.width, recipe.width - label_was_last):
                raise ValueError(
                    f"{table.path} has no header and {len(table.names)} columns, where the model's "
                    f"file had {recipe.width}: give it the same columns in the same order."
                )
        categories = set(recipe.categories)
        self.numeric = [name for name in recipe.inputs if name not in categories]
        self.numeric_positions = np.array([self.positions[name] for name in self.numeric], int)
        self.marks = {table.marks[position] for position in self.numeric_positions}
        self.header = pd.Index(self.numeric, dtype=object)
        self.unread = 0
        self.unread_examples: list[str] = []
        self.shifted: list[int] = []
        self.skipped: list[int] = []

    def read(self, block: Block) -> pd.DataFrame:
        """Floats with NaN for missing, and categories."""
        self._refuse_short(block, np.flatnonzero(block.widths <= max(self.positions.values())))
        self.skipped += block.skipped
        numbers = self._plain_numbers(block)
        if numbers is None:
            numbers = np.array([self._numbers(block, name) for name in self.numeric])
        numbers = numbers.reshape(len(self.numeric), len(block))
        categories = {
            name: read_categories(block.columns[self.positions[name]], self.recipe.literal)
            for name in self.recipe.categories
        }
        for i in np.flatnonzero(np.isnan(numbers).any(axis=1)):
            for row in self._account_for_gaps(block, self.numeric[i], np.isnan(numbers[i])):
                for name, values in [*zip(self.numeric, numbers, strict=True), *categories.items()]:
                    if self.positions[name] > self.positions[self.numeric[i]]:
                        values[row] = None
        frame = pd.DataFrame(numbers.T, columns=self.header, copy=False)
        if not categories:
            return frame
        frame = pd.concat([frame, pd.DataFrame(categories, dtype="category")], axis=1)
        return frame if list(frame.columns) == self.recipe.inputs else frame[self.recipe.inputs]

    def notes(self) -> list[str]:
        """What could not be read so far."""
        notes, place = [], self.table.place
        if self.skipped:
            lines = listing(self.skipped)
            notes.append(f"Not data (a title, note, unit, total or header): {place} {lines}.")
        if self.unread:
            examples = "; ".join(self.unread_examples) + "; ..." * (self.unread > _SHOWN)
            notes.append(
                f"Could not read {counted(self.unread, 'cell')} as numbers, and took them as "
                f"missing: {examples}."
            )
        if self.shifted:
            notes.append(
                f"A separator seems to be missing on {place} {listing(self.shifted)}, where two "
                "numbers share a cell, so the cells after it were not used: put it in."
            )
        return notes

    def _plain_numbers(self, block: Block) -> np.ndarray | None:
        """All the numbers in one sweep through memory, if none is written in an unusual way."""
        cells: Any = block.columns
        positions = self.numeric_positions
        if isinstance(cells, list) or len(self.marks) != 1:
            return None
        if isinstance(cells, PlainLines):
            values = cells.numbers(positions, *self.marks)
            if values is not None:
                return values.T
        values = read_plain(cells[:].T.take(positions, axis=1).ravel(), *self.marks)
        return None if values is None else values.reshape(len(block), len(positions)).T

    def _numbers(self, block: Block, name: str) -> np.ndarray:
        position = self.positions[name]
        column = block.columns[position]
        try:
            return read_numbers(column, self.table.marks[position], self.recipe.units.get(name, ""))
        except AmbiguousNumberError as error:
            row = next(i for i, cell in enumerate(column) if str(error) in cell)
            raise ValueError(
                f"{self._where(block, row, name)} is {column[row]!r}, in which the comma can mark "
                "decimals or thousands: add --decimal comma or --decimal point."
            ) from None

    def _account_for_gaps(self, block: Block, name: str, gaps: np.ndarray) -> list[int]:
        """Count the cells that were not empty, and return the rows whose later cells slipped."""
        column, rows = block.columns[self.positions[name]], np.flatnonzero(gaps)
        if self.recipe.complete:
            raise ValueError(
                f"{self._where(block, rows[0], name)} is not a number, and the paper's method "
                "needs every one: fill it in, or use the default model."
            )
        if column.dtype != object:
            return []
        rows = rows[column[rows] != ""]
        if self.positions[name] + 1 < len(self.table.names):  # a label has slipped into its place
            ends = rows[block.widths[rows] == self.positions[name] + 1]
            self._refuse_short(block, np.array([r for r in ends if not is_missing(column[r])], int))
        self.unread += len(rows)
        self.unread_examples += [
            f"{self.table.place} {block.lines[row]}, {name}, {column[row][:30]!r}"
            for row in rows[: _SHOWN - len(self.unread_examples)]
        ]
        later = block.columns[self.positions[name] + 1 :]
        slipped = [
            row
            for row in rows
            if _RUN_TOGETHER.fullmatch(column[row]) and any(cells[row] == "" for cells in later)
        ]
        self.shifted += block.lines[slipped].tolist()
        return slipped

    def _refuse_short(self, block: Block, short: np.ndarray) -> None:
        """A row that ends too soon may have lost a cell anywhere."""
        if len(short):
            line, cells = block.lines[short[0]], counted(block.widths[short[0]], "cell")
            raise ValueError(
                f"Line {line} of {self.table.path} has {cells} where the table has "
                f"{len(self.table.names)} columns: put in the separator or the cell that is "
                "missing (NA will do)."
            )

    def _where(self, block: Block, row: int, name: str) -> str:
        return f"In {self.table.path}, {name!r} on {self.table.place} {block.lines[row]}"
