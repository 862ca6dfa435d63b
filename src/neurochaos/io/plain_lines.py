"""Lines that need no parsing but a split, as most lines of a large file do."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

_NEAR_EDGE = 3


class PlainLines(Sequence[np.ndarray]):
    """The columns of lines without quotes or padding, cut out only if they are asked for.

    Making a string of every cell is most of the cost of reading, and numbers need none.
    """

    def __init__(self, lines: list[str], separator: str, width: int) -> None:
        self.lines, self.separator, self.width = lines, separator, width

    @classmethod
    def of(cls, lines: list[str], separator: str, width: int) -> "PlainLines | None":
        """The lines, if each has `width` cells as it stands, and more than its first filled."""
        text = "\n" + "".join(lines)
        is_padded = " " in text and any(start + " " in text for start in (separator, "\n", "\r"))
        if separator == " " or width < 2 or is_padded:
            return None
        if any(mark in text for mark in ['"', "\0", separator * (width - 1)]):
            return None
        is_even = set(map(str.count, lines, repeat(separator))) == {width - 1}
        return cls(lines, separator, width) if is_even else None

    def __len__(self) -> int:
        return self.width

    def __getitem__(self, column: Any) -> Any:
        cut = self.separator
        is_inner = isinstance(column, slice) or _NEAR_EDGE <= column < self.width - _NEAR_EDGE
        if is_inner or "_cells" in vars(self):
            return self._cells[column]
        if column >= self.width:
            raise IndexError(column)
        if column < min(_NEAR_EDGE, self.width - 1):  # where ids and labels usually stand
            cells = [line.split(cut, column + 1)[column] for line in self.lines]
        else:
            cells = [line.rsplit(cut, self.width - column)[1].rstrip("\r\n") for line in self.lines]
        return np.array(cells, dtype=object)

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
        return values if len(values) == len(lines) and np.isfinite(values).all() else None
