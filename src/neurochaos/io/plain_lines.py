"""Lines that need no parsing but a split, as most lines of a large file do."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

# Once this many cells of each line have been cut out, splitting every line is quicker.
_FEW_CELLS = 6


class LazyColumns(Sequence[np.ndarray]):
    """Columns of text whose cells are made only if they are asked for.

    Making a string of every cell is most of the cost of reading, and numbers need none.
    """

    @abstractmethod
    def rows(self, chosen: Sequence[int]) -> np.ndarray:
        """The cells of these lines, row by row."""

    @abstractmethod
    def numbers(self, columns: np.ndarray, mark: str | None) -> np.ndarray | None:
        """These columns as floats, row by row, if every cell is a plain finite number."""

    @abstractmethod
    def may_hold(self, text: str) -> bool:
        """False if no cell has this text in it."""


class PlainLines(LazyColumns):
    """The columns of lines without quotes or padding."""

    def __init__(self, lines: list[str], separator: str, text: str, edges: np.ndarray) -> None:
        """Each row of `edges` has the places in the `text` that stand around a line's cells."""
        self.lines, self.separator, self.width = lines, separator, edges.shape[1] - 1
        self._text, self._edges = text, edges
        self._cut: dict[int, np.ndarray] = {}
        self._n_cut_cells = 0
        self._parsed = np.empty(0, np.intp), np.empty((len(lines), 0))  # by `numbers`, in order

    @classmethod
    def of(cls, lines: list[str], separator: str, width: int) -> "PlainLines | None":
        """The lines, if each has `width` cells as it stands, and more than its first filled."""
        text = "\n" + "".join(lines)
        is_padded = " " in text and any(start + " " in text for start in (separator, "\n", "\r"))
        if separator in " ?" or not separator.isascii() or width < 2 or is_padded:
            return None
        if any(mark in text for mark in ['"', "\0", separator * (width - 1)]):
            return None
        characters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)  # a byte for each
        separators = np.flatnonzero(characters == ord(separator))
        if len(separators) != len(lines) * (width - 1):
            return None
        lasts = np.fromiter(map(len, lines), np.intp, len(lines)).cumsum()
        ends = lasts + 1 - (characters[lasts] == ord("\n"))
        ends -= characters[ends - 1] == ord("\r")
        edges = np.column_stack(
            [np.append(0, lasts[:-1]), separators.reshape(len(lines), -1), ends]
        )
        is_even = np.all(edges[:, 0] < edges[:, 1]) and np.all(edges[:, -2] < ends)
        return cls(lines, separator, text, edges) if is_even else None

    def __len__(self) -> int:
        return self.width

    def __getitem__(self, column: Any) -> Any:
        has_cut_many = self._n_cut_cells >= _FEW_CELLS * len(self.lines)
        if isinstance(column, slice) or has_cut_many or "_cells" in vars(self):
            return self._cells[column]
        if (column := range(self.width)[column]) not in self._cut:
            starts, stops, text = self._edges[:, column] + 1, self._edges[:, column + 1], self._text
            filled = np.flatnonzero(starts < stops)
            spans = zip(starts[filled].tolist(), stops[filled].tolist(), strict=True)
            self._cut[column] = cells = np.full(len(starts), "", dtype=object)
            cells[filled] = [text[start:stop] for start, stop in spans]
            self._n_cut_cells += len(filled)
        return self._cut[column]

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.rows(range(len(self.lines))).T

    def rows(self, chosen: Sequence[int]) -> np.ndarray:
        bodies = [self.lines[row].rstrip("\r\n") for row in chosen]
        cells = self.separator.join(bodies).split(self.separator) if bodies else []
        return np.array(cells, dtype=object).reshape(len(bodies), self.width)

    def numbers(self, columns: np.ndarray, mark: str | None) -> np.ndarray | None:
        lines, (known, values) = self.lines, self._parsed
        if np.isin(columns, known).all():
            return values.take(known.searchsorted(columns), axis=1)
        if mark == "," and self.separator in ",._":
            return None
        if mark == ",":  # swapped, so that 1.234 is no plain number
            lines = [line.replace(".", "_").replace(",", ".") for line in lines]
        try:
            values = np.loadtxt(
                lines, delimiter=self.separator, comments=None, usecols=columns.tolist(), ndmin=2
            )
        except ValueError:
            return None
        if len(values) != len(lines) or not np.isfinite(values).all():
            return None
        if np.all(np.diff(columns) > 0):
            self._parsed = columns, values.copy()
        return values

    def may_hold(self, text: str) -> bool:
        return text in self._text


class ChosenColumns(LazyColumns):
    """The columns at some `positions` of others, and then some `more`."""

    def __init__(self, stored: LazyColumns, positions: list[int], more: list[np.ndarray]) -> None:
        self._stored, self._positions, self._more = stored, positions, more

    def __len__(self) -> int:
        return len(self._positions) + len(self._more)

    def __getitem__(self, column: Any) -> Any:
        if isinstance(column, slice):
            return np.vstack([np.take(self._stored[:], self._positions, 0), *self._more])[column]
        if (column := range(len(self))[column]) < len(self._positions):
            return self._stored[self._positions[column]]
        return self._more[column - len(self._positions)]

    def rows(self, chosen: Sequence[int]) -> np.ndarray:
        stored = self._stored.rows(chosen)[:, self._positions]
        return np.column_stack([stored, *(column[chosen] for column in self._more)])

    def numbers(self, columns: np.ndarray, mark: str | None) -> np.ndarray | None:
        if columns.max() >= len(self._positions):
            return None
        return self._stored.numbers(np.take(self._positions, columns), mark)

    def may_hold(self, text: str) -> bool:
        return self._stored.may_hold(text) or any(text in "".join(more) for more in self._more)
