"""Tables that are rows of text cells, with whatever else people put around the data."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import count
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import counted
from neurochaos.data.numbers import is_number
from neurochaos.data.spelling import tidy
from neurochaos.io.layout.header import Layout, find_layout
from neurochaos.io.layout.instruments import is_plate, repeated_section
from neurochaos.io.layout.non_data_rows import NAMING_COLUMNS, NonDataRows, names_a_statistic
from neurochaos.io.plain_lines import PlainLines
from neurochaos.io.table import Added, Block, Table, spell

DATA, HEADER, OTHER = range(3)

# New values by row and then by column, both counted from 0. None empties a cell.
Changes = dict[int, dict[int, Any]]


@dataclass
class Records:
    """Consecutive rows of a file, data or not."""

    rows: list[list[str]]
    lines: np.ndarray  # the number that a spreadsheet shows beside each
    raw: Sequence[Any]  # each row as the file has it
    done: float
    plain: PlainLines | None = None  # in place of `rows`, if all are surely data

    def cells(self) -> list[list[str]]:
        """The rows, however they are held."""
        return self.rows if self.plain is None else self.plain[:].T.tolist()


@dataclass
class _Position:
    """Where one pass over a file stands among its sections."""

    after_gap: bool = False
    in_other_table: bool = False
    repeated_header: int = 0  # its line, if the row before repeated the header after a gap


class GridTable(Table):
    """The `source` of each block is its records and the role of each: DATA, HEADER or OTHER."""

    place = "row"
    layout: Layout

    @abstractmethod
    def records(self) -> Iterator[Records]:
        """Every row of the file."""

    @abstractmethod
    def patch(self, target: Path | None, changes: Changes) -> None:
        """Write a copy of the file with these cells changed. They may lie beyond its edges."""

    @cached_property
    def held(self) -> list[Records]:
        """Every row of the file, read once."""
        held, cure = [], "save the table with a row for each sample"
        for records in self.records():
            held.append(records)
            cells = int(records.lines[-1]) * len(self.names)
            limits.check_limit(cells, limits.WORKBOOK_CELLS, "cells", cure)
        return held

    def stored_as(self, text: str, row: int | None = None, column: int | None = None) -> Any:
        """A label as the file would store it in this row or in this column."""
        return text

    def lay_out(self, first: list[list[str]], line: int | None) -> None:
        """Find the header in the file's first rows, unless its `line` is given: 0 for none."""
        rows = first[: (line or 0) + limits.HEAD_ROWS]
        if not any(cell.strip() for row in rows for cell in row):
            raise ValueError(f"{self.path} is empty.")
        limits.check_limit(max(map(len, rows)), limits.COLUMNS, "columns", "keep those that matter")
        if line and not (0 < line <= len(rows) and any(rows[line - 1])):
            raise ValueError(f"{self.path} has no header on {self.place} {line}: check --header.")
        self.layout = find_layout(rows, line)
        if line is None and is_plate(rows, self.layout):
            raise ValueError(
                f"{self.path} is laid out as a plate, with a cell for each well: export it as a "
                f"list with a row for each well. To read it as it is, give --header."
            )
        if line is None and (headers := repeated_section(rows)):
            raise self._several_sections(headers[0] + 1, headers[1] + 1)
        self.has_header = self.layout.header is not None
        self.set_names(self.layout.cells)
        self.categorical, self.declared_label = self.layout.categorical, self.layout.label
        self.unused |= dict.fromkeys(self.layout.unused, "the file marks it as no feature")
        table = rows[self.layout.header or self.layout.start :]
        used = (i for i in range(len(self.names)) if any(row[i : i + 1] > [""] for row in table))
        self.left = next(used, 0)  # a sheet may have empty columns before the table
        self._usual_length = mode([len(row) for row in table[1:] if row] or [0])
        self._header = self.layout.cells[self.left :]
        self._sorted_names = sorted(map(tidy, self._header))
        self._header_starts: set[str] = set()  # first cells of a row that may repeat the header
        if self.has_header:
            self._header_starts = {*self._header, *self._sorted_names} - {""} | {self._header[0]}
        self._non_data = NonDataRows([row[self.left :] for row in rows[self.layout.start :]])
        self._has_summaries = False

    def is_all_data(self, plain: PlainLines) -> bool:
        """Whether these lines can do without the closer look that `blocks` gives to others."""
        first = plain[0].tolist()
        last_row = plain.rows([len(first) - 1])[0, :NAMING_COLUMNS].tolist()
        return (
            not (self.left or self._has_summaries)
            and self._header_starts.isdisjoint(first)
            and not names_a_statistic(first + last_row)
        )

    def fit_row(self, row: list[str], line: int) -> list[str]:
        """A row of another width, brought to the table's."""
        width = len(self.names)
        # One separator too many pushes a number into the last column, and an empty cell beyond.
        is_pushed = (
            len(row) > width and len(row) != self._usual_length and is_number(row[width - 1])
        )
        if is_pushed or any(cell.strip() for cell in row[width:]):
            raise ValueError(
                f"{self.place.capitalize()} {line} of {self.path} has {len(row)} cells where the "
                f"table has {counted(width, 'column')}: name every column in the header, and put "
                "quotes around any cell that contains the separator."
            )
        return row[:width] + [""] * (width - len(row))

    def blocks(self) -> Iterator[Block]:
        at = _Position()
        for records in self.records():
            if records.plain is not None and at == _Position():
                lines = records.lines
                widths, roles = np.full(len(lines), len(self.names)), np.full(len(lines), DATA)
                yield Block(records.plain, lines, widths, [], records.done, (records, roles))
            else:
                yield self._sort_rows(replace(records, rows=records.cells(), plain=None), at)

    def _mark_other_sections(self, records: Records, roles: np.ndarray, at: _Position) -> None:
        """Instruments go on after an empty row, with their settings or with another table."""
        for i in np.flatnonzero(roles == DATA).tolist():
            row = records.rows[i][self.left :] if self.left else records.rows[i]
            if len(row) - row.count("") <= 1:  # empty, or perhaps the title of a section
                at.after_gap = True
                roles[i] = OTHER if at.in_other_table else DATA
            elif at.repeated_header:
                if self._non_data.starts_again(row):
                    if not self.hints.header:  # the section lies beyond the first rows
                        raise self._several_sections(
                            (self.layout.header or 0) + 1, at.repeated_header
                        )
                    roles[i], at.in_other_table = OTHER, True
                at.repeated_header, at.after_gap = 0, False
            elif at.after_gap or at.in_other_table:
                if self._is_header(row):
                    at.after_gap = at.in_other_table = False
                    at.repeated_header = int(records.lines[i])
                elif (
                    at.in_other_table
                    or self._non_data.is_footer(row)
                    or self._is_title(row, records.rows[i + 1 : i + 2])
                ):
                    roles[i] = OTHER
                elif self.has_header and self._non_data.is_heading(row):
                    roles[i], at.in_other_table = OTHER, True
                    note = (
                        f"{self.place.capitalize()} {records.lines[i]} seems to start another "
                        "table, which was not read: --header chooses a table by its first row."
                    )
                    if note not in self.notes:
                        self.notes.append(note)
                else:
                    at.after_gap = False

    def _is_header(self, row: list[str]) -> bool:
        return sorted(filter(None, map(tidy, row))) == list(filter(None, self._sorted_names))

    def _is_title(self, row: list[str], next_rows: list[list[str]]) -> bool:
        """Whether a row has only words, and stands right above a repeat of the header."""
        return any(map(self._is_header, next_rows)) and not any(map(is_number, row))

    def _several_sections(self, first: int, second: int) -> ValueError:
        return ValueError(
            f"{self.path} has several tables of the same samples, with headers on {self.place}s "
            f"{first} and {second}: choose one with --header. If the samples differ, delete the "
            "repeated header."
        )

    def _sort_rows(self, records: Records, at: _Position) -> Block:
        """The data among these records, and the role of each record."""
        rows, lines, width = list(records.rows), records.lines, len(self.names)
        seen = int(lines[0]) - 1
        roles = np.full(len(rows), DATA)
        roles[: max(self.layout.start - seen, 0)] = OTHER
        self._mark_other_sections(records, roles, at)
        widths = np.fromiter(map(len, rows), int, len(rows))
        for i in np.flatnonzero(widths != width).tolist():
            # A remark is cut at its commas, so it may have several cells.
            if 0 < widths[i] <= (width + 1) / 2 and self._non_data.is_remark(rows[i][0]):
                roles[i] = OTHER
            if self.layout.shift == 1 and rows[i] == self.layout.cells[1:]:
                rows[i] = self.layout.cells
            rows[i] = self.fit_row(rows[i] if roles[i] == DATA else [], lines[i])
        cells = np.array(rows, dtype=object)
        table = cells[:, self.left :]
        roles[self._empty_rows_and_notes(table)] = OTHER
        roles[self._repeated_headers(table, lines, np.flatnonzero(roles == DATA))] = HEADER
        data, is_last = np.flatnonzero(roles == DATA), records.done == 1
        if summaries := self._non_data.summaries(table[data], is_last, is_last and not seen):
            roles[data[summaries]] = OTHER
            self._has_summaries = True

        others = np.flatnonzero(roles != DATA).tolist()
        skipped = [i for i in others if "".join(records.rows[i]).strip()]
        if self.layout.header is not None and self.layout.header - seen in skipped:
            roles[self.layout.header - seen] = HEADER
            skipped.remove(self.layout.header - seen)
        kept = roles == DATA
        return Block(
            cells[kept].T,
            lines[kept],
            widths[kept],
            lines[skipped].tolist(),
            records.done,
            (records, roles),
        )

    def _empty_rows_and_notes(self, cells: np.ndarray) -> list[int]:
        """A row with only its first cell filled is a note, unless that cell could be data."""
        width = cells.shape[1]
        lone = np.flatnonzero(cells[:, 1] == "") if width > 1 else np.arange(len(cells))
        lone = lone[(cells[lone, 1:] == "").all(axis=1)]
        known = set(np.delete(cells[:, 0], lone).tolist()) if len(lone) else set()
        return [
            row
            for row, cell in zip(lone.tolist(), cells[lone, 0].tolist(), strict=True)
            if cell.strip() in ("", "```")  # the fence closes a table copied from Markdown
            or (width > 2 and cell not in known and self._non_data.is_note(cell))
        ]

    def _repeated_headers(self, cells: np.ndarray, lines: np.ndarray, rows: Any) -> list[int]:
        names, repeats = self._sorted_names, []
        if self._header_starts.isdisjoint(cells[rows, 0].tolist()):
            return []
        for i in (i for i in rows.tolist() if cells[i, 0] in self._header_starts):
            if tidy(cells[i, -1]) in names and sorted(map(tidy, cells[i])) == names:
                if list(map(tidy, cells[i])) != list(map(tidy, self._header)):
                    raise ValueError(
                        f"{self.place.capitalize()} {lines[i]} of {self.path} repeats the header "
                        "in another order: give all rows the same order of columns."
                    )
                repeats.append(i)
        return repeats

    def changes(self, answers: Iterable[tuple[Block, Added]], drop: Collection[int]) -> Changes:
        """What `write` must change if no cell is to move, as formulas need.

        A new column takes the place of the dropped one of its name, or else follows the last.
        Without a header, the names are given for the row above the data, which may be row -1.
        """
        changes: Changes = {}
        dropped = {self.names[column]: column for column in drop}
        emptied, stored_as = dict.fromkeys(drop), cache(self.stored_as)

        def stored(labels: int | None, value: Any) -> Any:
            return stored_as(value, column=labels) if isinstance(value, str) else value

        for block, added in answers:
            staying = [i for i, name in enumerate(self.names) if i not in drop or name in added]
            free = count(max(staying) + 1)
            places = [dropped[name] if name in dropped else next(free) for name in added]
            header = emptied | dict(zip(places, added, strict=True))
            records, roles = block.source
            rows = (block.lines - 1).tolist()
            if rows and not changes and not self.has_header:
                changes[rows[0] - 1] = dict(enumerate(self.names)) | header
            changes |= {line - 1: header for line in records.lines[roles == HEADER].tolist()}
            changes |= {row: emptied.copy() for row in rows}
            for place, (name, column) in zip(places, added.items(), strict=True):
                values = spell(column, partial(stored, self.answered_column(name)), None)
                for row, value in zip(rows, values.tolist(), strict=True):
                    changes[row][place] = value
            for (row, column), text in block.edits.items():
                changes[rows[row]][column] = stored(column, text) if text else None
        return changes
