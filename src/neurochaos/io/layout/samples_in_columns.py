"""Tables with a column for each sample and a row for each variable, as omics tools write."""

from collections.abc import Collection, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.numbers import is_number, read_number
from neurochaos.data.spelling import is_missing, name_key, tidy, words
from neurochaos.io.layout.grid import Changes, GridTable, Records
from neurochaos.io.layout.header import LABEL_WORDS, full_rows, is_axis
from neurochaos.io.table import Added, Block

_VARIABLE_WORDS = frozenset(
    words("asv compound feature features gene genes geneid metabolite mz nm otu probe protein")
    + words("ref shift taxon transcript variable wavelength wavelengths wavenumber wavenumbers")
)
_SEARCHED_BYTES = 50_000_000  # in a larger file, only the first rows are searched for the labels


class TransposedTable(GridTable):
    """Another table's columns as rows, held in memory. Answers go back as new rows."""

    place = "column"

    def __init__(self, stored: GridTable) -> None:
        super().__init__(stored.path, stored.hints)
        self.stored, self.kind, self.notes = stored, stored.kind, stored.notes
        self.default_mark = stored.default_mark
        self.description = f"{stored.description}, samples in columns"
        rows = [row for records in stored.held for row in records.cells()]
        self.top = self.hints.header - 1 if self.hints.header else _first_row(rows)
        rows = rows[self.top :]
        while rows and not any(rows[-1]):
            rows.pop()
        # Short rows below an empty one belong to a footer or to another table.
        gap = next((i for i, row in enumerate(rows) if not any(row)), len(rows))
        rows[gap:] = [row if 2 * len(row) > len(rows[0]) else [] for row in rows[gap:]]
        # R leaves out the corner above the names of the rows.
        self.shift = int(len(rows) > 1 and {len(row) - len(rows[0]) for row in rows[1:]} == {1})
        if self.shift:
            rows[0] = ["", *rows[0]]
        self.rows = [list(cells) for cells in zip_longest(*rows, fillvalue="")]
        names = next((line for line, row in enumerate(self.rows, 1) if any(row)), None)
        self.lay_out(self.rows, names)

    def records(self) -> Iterator[Records]:
        yield Records(self.rows, np.arange(1, len(self.rows) + 1), self.rows, 1.0)

    def stored_as(self, text: str, row: int | None = None, column: int | None = None) -> Any:
        return self.stored.stored_as(text, row=None if column is None else self.top + column)

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.patch(target, self.changes(answers, drop))

    def patch(self, target: Path | None, changes: Changes) -> None:
        turned: Changes = {}
        for sample, values in changes.items():
            for variable, value in values.items():
                column = sample - self.shift if variable == 0 else sample
                turned.setdefault(self.top + variable, {})[column] = value
        self.stored.patch(target, turned)


def right_way_round(table: GridTable) -> GridTable:
    """The table with a row for each sample, whichever way the file has them."""
    if table.hints.samples_in_columns:
        return TransposedTable(table)
    inputs = table.hints.inputs
    if inputs and all(table.find(name) is not None for name in inputs):
        return table
    head = next(table.records()).rows
    body = [row[table.left :] for row in head[table.layout.start :] if any(row[table.left + 1 :])]
    if len(table.names) < 3 or not body or not _could_name_variables([row[0] for row in body]):
        return table
    cells = [cell for row in body[:20] for cell in row[1:50]]
    holds_numbers = 2 * sum(map(_is_word, cells)) < len(cells)
    keys = set(map(name_key, inputs))
    if 2 * sum(name_key(tidy(row[0])) in keys for row in body) > min(len(body), len(keys)):
        return TransposedTable(table)
    if _has_row_of_labels(table, holds_numbers):
        return TransposedTable(table)
    names_variables = _VARIABLE_WORDS.intersection(words(table.names[table.left]))
    headings = head[table.layout.header or 0 : table.layout.start]
    has_groups = any(_is_grouping(row[table.left + 1 :]) for row in headings)
    if holds_numbers and (names_variables or has_groups) and not _has_labels(table):
        table.description += "; if each column is a sample, add --samples-in-columns"
    return table


def _could_name_variables(cells: list[str]) -> bool:
    """Whether the cells are names, or wavelengths or the like."""
    numbers = [read_number(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    if 2 * len(numbers) > len(cells):
        return is_axis(np.array(numbers))
    return 2 * len(set(cells)) > len(cells)


def _has_labels(table: GridTable) -> bool:
    """Whether a column has the name of the labels. The first may also be naming their row."""
    label = table.hints.label
    if label:
        return label.isdecimal() or table.find(label) not in (None, table.left)
    return any(map(_names_labels, table.names[table.left + 1 :]))


def _names_labels(name: str) -> bool:
    return name.strip().casefold() in LABEL_WORDS or name.endswith(("_predicted", "_suggested"))


def _has_row_of_labels(table: GridTable, holds_numbers: bool) -> bool:
    label, left = table.hints.label, table.left
    if _has_labels(table) or not (label or holds_numbers):
        return False
    wanted = name_key(tidy(label or ""))
    for records in table.records():
        plain = records.plain
        firsts = ["".join(row[left : left + 1]) for row in records.rows]
        for i, name in enumerate(firsts if plain is None else plain[0].tolist()):
            if not (name_key(name) == wanted if label else _names_labels(name)):
                continue
            cells = (records.rows[i] if plain is None else plain.rows([i])[0].tolist())[left + 1 :]
            if records.lines[i] - 1 == table.layout.header:
                is_labels = holds_numbers and _is_grouping(cells)
            else:
                is_sure = bool(label) or "" in cells or any(map(_is_word, cells))
                is_labels = is_sure and len(set(cells) - {""}) < len(table.names) - left - 1
            if is_labels:
                return True
        if records.lines[-1] > limits.COLUMNS or table.path.stat().st_size > _SEARCHED_BYTES:
            break
    return False


def _is_word(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def _is_grouping(cells: list[str]) -> bool:
    """Whether the cells put the columns into a few groups."""
    return 2 <= len(set(cells) - {""}) <= len(cells) / 2


def _first_row(rows: list[list[str]]) -> int:
    """Where the table starts: at its first full row, or at rows with a few labels above that."""
    top = full_rows(rows[: limits.HEAD_ROWS])[0]
    while top and sum(map(bool, rows[top - 1])) > 2:
        top -= 1
    return top
