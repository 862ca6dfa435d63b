"""Tables that are rows of text cells, with whatever else people put around the data."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.numbers import is_number
from neurochaos.data.spelling import tidy
from neurochaos.io.layout import Layout, find_layout
from neurochaos.io.plain import PlainLines
from neurochaos.io.table import Block, Table

DATA, HEADER, OTHER = range(3)


def _spellings(*names: str) -> frozenset[str]:
    cases = [case(name) for name in names for case in (str.lower, str.upper, str.title)]
    return frozenset(name + end for name in [*cases, *names] for end in ("", ":", " "))


_TOTALS = _spellings("Total", "Totals", "Grand total", "Sum", "Summe", "Gesamt")
_SUMMARIES = _TOTALS | _spellings("Mean", "Average", "Median", "Subtotal", "Mittelwert", "Moyenne")
_STATISTICS = _SUMMARIES | _spellings("SD", "Std", "StDev", "Std Dev", "SEM", "Min", "Max", "N")
_REMARK = re.compile(r"# |[^\W\d]+: ")


@dataclass
class Records:
    """Consecutive rows of a file, data or not."""

    rows: list[list[str]]
    lines: np.ndarray
    raw: Sequence[Any]  # each row as the file has it
    done: float
    plain: PlainLines | None = None  # in place of `rows`, if all are surely data


class GridTable(Table):
    """The `source` of each block is its records and the role of each: DATA, HEADER or OTHER."""

    layout: Layout

    @abstractmethod
    def records(self) -> Iterator[Records]:
        """Every row of the file."""

    def lay_out(self, first: Records | None) -> None:
        """Find the header in the file's first records."""
        rows = first.rows[: limits.HEAD_ROWS] if first else []
        if first is None or not any(cell.strip() for row in rows for cell in row):
            raise ValueError(f"{self.path} is empty.")
        limits.check_limit(max(map(len, rows)), limits.COLUMNS, "columns", "keep those that matter")
        line = self.hints.header
        filled = {int(at): i for i, at in enumerate(first.lines[: len(rows)]) if any(rows[i])}
        if line and line not in filled:
            raise ValueError(f"{self.path} has no header on {self.place} {line}: check --header.")
        self.layout = find_layout(rows, filled[line] if line else None, line is None)
        self.has_header = self.layout.header is not None
        self.set_names(self.layout.cells)
        table = rows[self.layout.header or self.layout.start :]
        used = (i for i in range(len(self.names)) if any(row[i : i + 1] > [""] for row in table))
        self.left = next(used, 0)  # a sheet may have empty columns before the table
        self._usual_length = mode([len(row) for row in table[1:] if row] or [0])
        self._header = self.layout.cells[self.left :]
        self._sorted_names = sorted(map(tidy, self._header))
        self.watched = _STATISTICS  # first cells that call for a closer look at their row
        if self.has_header:
            self.watched |= {*self._header, *self._sorted_names} - {""} | {self._header[0]}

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
                f"table has {width} columns: name every column in the header, and put quotes "
                "around any cell that contains the separator."
            )
        return row[:width] + [""] * (width - len(row))

    def blocks(self) -> Iterator[Block]:
        width, seen = len(self.names), 0
        for records in self.records():
            rows, lines = list(records.rows), records.lines
            roles = np.full(len(lines), DATA)
            if records.plain is not None:
                widths = np.full(len(lines), width)
                yield Block(records.plain, lines, widths, [], records.done, (records, roles))
                continue
            above = min(max(self.layout.start - seen, 0), len(rows))
            skipped = [i for i in range(above) if "".join(rows[i]).strip()]
            rows[:above] = [[""] * width] * above
            widths = np.fromiter(map(len, rows), int, len(rows))
            for i in np.flatnonzero(widths != width).tolist():
                if self.layout.shift == 1 and rows[i] == self.layout.cells[1:]:
                    rows[i] = self.layout.cells
                if 0 < len(rows[i]) <= (width + 1) / 2 and _REMARK.match(
                    rows[i][0]
                ):  # cut at its commas
                    skipped.append(i)
                    rows[i] = []
                rows[i] = self.fit_row(rows[i], lines[i])
            cells = np.array(rows, dtype=object)
            skipped += self._mark_other_rows(cells, lines, roles, records.done == 1)
            if self.layout.header is not None and 0 <= self.layout.header - seen < len(rows):
                roles[self.layout.header - seen] = HEADER
                skipped = [i for i in skipped if i != self.layout.header - seen]
            seen += len(rows)
            data = slice(None) if not roles.any() else roles == DATA
            yield Block(
                cells[data].T,
                lines[data],
                widths[data],
                lines[sorted(skipped)].tolist(),
                records.done,
                (records, roles),
            )

    def _mark_other_rows(
        self, cells: np.ndarray, lines: np.ndarray, roles: np.ndarray, is_last: bool
    ) -> list[int]:
        """Mark empty rows, notes, totals and repeated headers; return all but the empty ones."""
        cells, header = cells[:, self.left :], self._header
        first = cells[:, 0].tolist()
        lone = np.flatnonzero(cells[:, 1] == "") if len(header) > 1 else np.arange(len(cells))
        lone = lone[~cells[lone, 1:].any(axis=1).astype(bool)]
        skipped = []
        for i in lone.tolist():
            if not first[i].strip():
                roles[i] = OTHER
            elif len(header) > 2 and not is_number(first[i]):
                roles[i] = OTHER
                skipped.append(i)

        names, watched = self._sorted_names, self.watched
        suspects = [] if watched.isdisjoint(first) else np.flatnonzero(roles == DATA).tolist()
        sample = [cell for cell in first[: limits.HEAD_ROWS] if cell] if suspects else []
        holds_numbers = 2 * sum(map(is_number, sample)) > len(sample)
        holds_ids = len(set(sample)) >= max(0.8 * min(len(first), limits.HEAD_ROWS), 8)
        for i in (i for i in suspects if first[i] in watched):
            if first[i] in _STATISTICS and first[i] not in header:
                # `average` may be a label, `SD` an id, and `total` either, unless it comes last.
                sums_up = first[i] in _SUMMARIES or (
                    i - 1 in skipped and first[i - 1] in _STATISTICS
                )
                ends_table = is_last and i == suspects[-1] and first.count(first[i]) == 1
                if holds_numbers or (holds_ids and sums_up) or (ends_table and first[i] in _TOTALS):
                    roles[i] = OTHER
                    skipped.append(i)
            elif tidy(cells[i, -1]) in names and sorted(map(tidy, cells[i])) == names:
                if list(map(tidy, cells[i])) != list(map(tidy, header)):
                    raise ValueError(
                        f"{self.place.capitalize()} {lines[i]} of {self.path} repeats the header "
                        "in another order: give all rows the same order of columns."
                    )
                roles[i] = HEADER
                skipped.append(i)
        return skipped
