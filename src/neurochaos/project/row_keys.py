"""The key by which a row is known again: its id, its inputs as values, and its files' content.

Ledgers keep these keys, so the way that they are made must never change.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mode
from typing import NamedTuple

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.data.cells import Cells, as_text
from neurochaos.data.labels import has_label
from neurochaos.data.media import holds_files
from neurochaos.data.number_columns import as_numbers, read_plain_columns
from neurochaos.data.numbers import is_number
from neurochaos.data.roles import EMPTY, FOLLOWS_LABELS, IDS
from neurochaos.data.spelling import words
from neurochaos.io.folder import path_key
from neurochaos.io.folder_contents import FILE_ENDINGS
from neurochaos.io.plain_lines import LazyColumns
from neurochaos.io.table import Block, Table
from neurochaos.project.cell_hashes import has_long_numbers, hash_cells, hash_numbers, salt, salted
from neurochaos.project.sketches import sketch_cells, sketch_numbers, sketch_weights

# The keys of some rows, as an array for each field. The field of a group is named by its number.
Keys = dict[str, np.ndarray]
CONTEXT, SPELLING, SKETCH = "context", "spelling", "sketch"

# What a group's columns hold. A spreadsheet rounds long integers and long decimals.
FILES, ID, LONG_INTEGERS, LONG_DECIMALS, VALUES = "files", "id", "integers", "decimals", "values"
_MOST_GROUPS, _MOST_HASHES = 16, 200_000


@dataclass(frozen=True)
class KeyColumns:
    """The columns that make the key, in `groups` of (what they hold, their names).

    Each group has a hash of its own, so that rows are still known when a column is deleted. The
    `context`, such as dates and row numbers, only tells apart rows whose groups are all equal.
    """

    groups: Sequence[tuple[str, Sequence[str]]]
    context: Sequence[str]

    def columns(self, holding: str | None = None) -> list[str]:
        return [n for held, names in self.groups if holding in (None, held) for n in names]

    def fields(self, table: Table, changing: Collection[str] = ()) -> list[str]:
        """The groups that the table has whole, or none if they are too few to know a row by.

        Groups with a column that is `changing`, as labels are, are left out if they can be spared.
        """
        for unwanted in (changing, ()):
            kept = {
                str(number): held
                for number, (held, names) in enumerate(self.groups)
                if all(table.find(name) is not None and name not in unwanted for name in names)
            }
            inputs = [held for held, _ in self.groups if held != ID]
            kept_inputs = [held for held in kept.values() if held != ID]
            if 2 * len(kept_inputs) >= len(inputs) and (FILES in inputs) == (FILES in kept_inputs):
                return list(kept)
        return []


def choose_key_columns(cells: Cells, reasons: Mapping[int, str], n_rows: int) -> KeyColumns:
    """For a table of about `n_rows`. `reasons` has the columns to judge, with "" for an input."""
    holding: dict[str, list[str]] = {}
    for position, reason in reasons.items():
        if reason not in (EMPTY, FOLLOWS_LABELS):  # people fill these in as they label
            holding.setdefault(_held(cells, position, reason), []).append(cells.names[position])
    context = holding.pop(CONTEXT, []) + holding.get(FILES, [])
    if not holding.keys() - {ID}:
        holding[VALUES], context = context, []
    most = int(np.clip(_MOST_HASHES // max(n_rows, 1), 1, _MOST_GROUPS))
    groups = [
        (held, names[start::most])
        for held, names in holding.items()
        for start in range(min(most, len(names)))
    ]
    return KeyColumns(groups, context)


def _held(cells: Cells, position: int, reason: str) -> str:
    if numbers := as_numbers(cells, position):
        values = numbers.values[np.isfinite(numbers.values)]
        if has_long_numbers(values) and not np.any(values % 1):
            return LONG_INTEGERS
    if reason:
        # A column that counts the rows, as a data frame's index does, may be renumbered.
        name = cells.names[position]
        counts_rows = (
            numbers
            and values.min(initial=2) <= 1
            and np.all(np.diff(values) > 0)
            and "id" not in words(name)
        )
        return ID if reason == IDS and not counts_rows and name != "column_1" else CONTEXT
    if numbers:
        column = cells.columns[position]
        text = "".join(column.tolist()).lower() if column.dtype == object else ""
        has_exponents = "e" in text and re.search(r"\de[-+]", text)
        is_long = has_exponents or _has_many_digits(values[values % 1 > 0])
        return LONG_DECIMALS if is_long else VALUES
    if holds_files(cells, position, FILE_ENDINGS):
        return FILES
    # A column of text that is mostly empty has remarks, or labels of another sort.
    return VALUES if has_label(cells.columns[position]).mean() > 0.5 else CONTEXT


def _has_many_digits(values: np.ndarray) -> bool:
    """Whether some value has more than the six digits that every program keeps."""
    sizes = np.abs(values[np.abs(values) > 1e-290])
    scaled = sizes / 10 ** (np.floor(np.log10(sizes)) - 5)
    return bool(np.any(np.abs(scaled - scaled.round()) > 1e-6))


class _NumberGroup(NamedTuple):
    """A group's columns of numbers, with their sketch's `weights` if they are long decimals."""

    field: str
    positions: np.ndarray
    salts: np.ndarray
    weights: np.ndarray | None


class KeyMaker:
    """Makes the keys of a table's rows, a block at a time. `content_of` hashes a file by its path.

    `checksum` covers the cells outside the groups, but for the columns in `skipped`.
    """

    def __init__(
        self,
        table: Table,
        key_columns: KeyColumns,
        content_of: Callable[[str], int],
        skipped: Collection[int | None],
    ) -> None:
        self._table, self._content_of = table, content_of
        self._groups = {
            str(number): (held, names)
            for number, (held, names) in enumerate(key_columns.groups)
            if None not in map(table.find, names)
        }
        self.fields, self._paths = list(self._groups), key_columns.columns(FILES)
        self._context = {name for name in key_columns.context if table.find(name) is not None}
        known = {*map(table.find, [*key_columns.columns(), *self._context]), *skipped}
        self._others = [name for at, name in enumerate(table.names) if at not in known]
        self._skipped, self.checksum = skipped, 0
        # The groups of long integers in which, so far, no cell has kept its last digits.
        self.rounded = {f for f, (held, _) in self._groups.items() if held == LONG_INTEGERS}

    def keys(self, block: Block) -> Keys:
        table, zeros = self._table, np.zeros(len(block), np.uint64)
        keys: Keys = {field: zeros.copy() for field in (*self._groups, CONTEXT, SPELLING)}
        swept = self._sweep(block, keys)
        for field, (held, names) in self._groups.items():
            for name in names:
                if (at := table.column(name)) in swept:
                    continue
                column, mark = block.columns[at], table.marks[at]
                if held == FILES:
                    contents = map(self._content_of, as_text(column))
                    hashes = np.fromiter(contents, np.uint64, len(block))
                else:
                    hashes, spellings = hash_cells(column, mark)
                    keys[SPELLING] += spellings
                keys[field] += salted(hashes, salt(name))
                if held == LONG_DECIMALS:
                    keys[SKETCH] = keys.get(SKETCH, 0) + sketch_cells(column, mark, name)
                if field in self.rounded and not all(map(_may_be_rounded, column)):
                    self.rounded.remove(field)
        for name in (*self._context, *self._others):
            at = table.column(name)
            column = block.columns[at]
            if table.kind == "parquet" and at in table.list_columns:
                continue  # older ledgers took these cells for empty
            if name in self._paths:
                column = np.array(list(map(path_key, as_text(column))), dtype=object)
            hashes, spellings = hash_cells(column, table.marks[at])
            hashes = salted(hashes, salt(name))
            if at not in self._skipped:
                self.checksum = (self.checksum + int(hashes.sum())) % 2**64
            if name in self._context:
                keys[CONTEXT] += hashes
                keys[SPELLING] += spellings
        return keys

    def _sweep(self, block: Block, keys: Keys) -> set[int]:
        """Add the columns of plain numbers to the keys, many at a time, and return their positions.

        That gives the same keys as one column at a time, which is too slow for a wide table.
        """
        if not len(block) or not isinstance(columns := block.columns, LazyColumns | np.ndarray):
            return set()
        groups = self._number_groups
        # A sketch must see how such cells are written.
        if any(group.weights is not None for group in groups) and _has_exponents(columns):
            groups = [group for group in groups if group.weights is None]
        positions = np.sort(np.concatenate([np.arange(0), *(g.positions for g in groups)]))
        if not len(positions):
            return set()
        if (numbers := read_plain_columns(columns, positions.tolist(), self._mark)) is None:
            return set()
        is_short = ~has_long_numbers(numbers)
        for field, own, salts, weights in groups:
            places = positions.searchsorted(own)
            short = np.flatnonzero(is_short[places])
            for run in (short[rows] for rows in row_blocks(len(short), len(block))):
                values = numbers.T[places[run]]
                keys[field] += salted(hash_numbers(values), salts[run, None]).sum(axis=0)
                if weights is not None:
                    keys[SKETCH] = keys.get(SKETCH, 0) + sketch_numbers(values, weights[run])
        return set(positions[is_short].tolist())

    @cached_property
    def _mark(self) -> str | None:
        return mode(self._table.marks)

    @cached_property
    def _number_groups(self) -> list[_NumberGroup]:
        """Of each group, the columns that start with a number under the usual decimal mark."""
        table, groups = self._table, []
        first = table.head.take(np.arange(1)).columns
        for field, (held, names) in self._groups.items():
            found = {
                name: at
                for name, at in zip(names, map(table.column, names), strict=True)
                if table.marks[at] == self._mark and is_number(first[at][0])
            }
            if found and held in (VALUES, LONG_DECIMALS):
                weights = sketch_weights(list(found)) if held == LONG_DECIMALS else None
                positions, salts = np.array(list(found.values())), np.array(list(map(salt, found)))
                groups.append(_NumberGroup(field, positions, salts, weights))
        return groups


def _has_exponents(columns: LazyColumns | np.ndarray) -> bool:
    """Whether some cell may be a number as a spreadsheet writes it, such as 1.23E-05."""
    if isinstance(columns, LazyColumns):
        return columns.may_hold("E-") or columns.may_hold("E+")
    text = "".join(columns.ravel("K").tolist())
    return "E-" in text or "E+" in text


def sum_fields(keys: Keys, fields: Collection[str]) -> np.ndarray:
    """One hash of these fields for each row."""
    return sum((keys[field] for field in fields if field in keys), np.zeros_like(keys[CONTEXT]))


def _may_be_rounded(cell: object) -> bool:
    """Whether a long integer is as a spreadsheet leaves it: as 1.2E+15, or cut to 15 digits."""
    text = str(cell).strip().removesuffix(".0")
    return not text.isdecimal() or len(text) < 12 or (len(text) > 15 and not text[15:].strip("0"))
