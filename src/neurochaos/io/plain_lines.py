"""Lines that need no parsing but a split, as most lines of a large file do."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

_FEW_COLUMNS = 6  # with more, splitting every line is quicker than cutting each one out


class PlainLines(Sequence[np.ndarray]):
    """The columns of lines without quotes or padding, cut out only if they are asked for.

    Making a string of every cell is most of the cost of reading, and numbers need none.
    """

    def __init__(self, lines: list[str], separator: str, text: str, edges: np.ndarray) -> None:
        """Each row of `edges` has the places in the `text` that stand around a line's cells."""
        self.lines, self.separator, self.width = lines, separator, edges.shape[1] - 1
        self._text, self._edges = text, edges
        self.parsed: dict[int, np.ndarray] = {}  # the columns that `numbers` has given
        self._cut: dict[int, np.ndarray] = {}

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
        if isinstance(column, slice) or len(self._cut) == _FEW_COLUMNS or "_cells" in vars(self):
            return self._cells[column]
        if (column := range(self.width)[column]) not in self._cut:
            starts, stops, text = self._edges[:, column] + 1, self._edges[:, column + 1], self._text
            filled = np.flatnonzero(starts < stops)
            spans = zip(starts[filled].tolist(), stops[filled].tolist(), strict=True)
            self._cut[column] = cells = np.full(len(starts), "", dtype=object)
            cells[filled] = [text[start:stop] for start, stop in spans]
        return self._cut[column]

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.rows(range(len(self.lines))).T

    def rows(self, chosen: Iterable[int]) -> np.ndarray:
        """The cells of these lines, row by row."""
        bodies = [self.lines[row].rstrip("\r\n") for row in chosen]
        cells = self.separator.join(bodies).split(self.separator) if bodies else []
        return np.array(cells, dtype=object).reshape(len(bodies), self.width)

    def numbers(self, columns: np.ndarray, mark: str | None) -> np.ndarray | None:
        """These columns as floats, row by row, if every cell is a plain finite number."""
        lines = self.lines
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
        self.parsed |= dict(zip(columns.tolist(), values.T, strict=True))
        return values
