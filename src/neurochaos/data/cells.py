"""Named columns as a file or a frame gave them, before anything is made of them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos.data.spelling import name_key, tidy


@dataclass(frozen=True)
class Unread:
    """Cells of one column that could not be read.

    They count as missing, unless they are `vital`, as a picture is: then the row has no answer.
    """

    position: int
    rows: np.ndarray
    reason: str
    vital: bool


@dataclass(eq=False)
class Cells:
    """Each column is an array with the rows on its first axis.

    It holds text (with "" for an empty cell), numbers (with NaN), dates, durations, or media:
    paths, pictures or arrays. Columns of one type may come as one array, column by column.
    """

    names: list[str]
    columns: Sequence[np.ndarray] | np.ndarray
    n_rows: int
    marks: Sequence[str | None]  # each column's decimal mark, or None if nothing shows it
    has_header: bool = True  # False if the names only number the columns
    declared: Collection[int] = ()  # columns that their source declares to be categories
    origin: str = "X"  # what messages call the source
    place: Callable[[int], str] = "row {}".format  # what messages call a row
    folder: Path = Path()  # where relative paths start
    progress: Progress = quietly
    unread: list[Unread] = field(default_factory=list)
    # What has been found out about columns, so that each is examined once.
    findings: dict[Any, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.n_rows

    def find(self, name: str) -> int | None:
        """The position of the column that has this name."""
        return self._index.find(name)

    def select(self, rows: slice) -> "Cells":
        """A run of the rows. Messages still name each by its place among all the rows."""
        return replace(
            self,
            columns=[column[rows] for column in self.columns],
            n_rows=rows.stop - rows.start,
            place=lambda row: self.place(rows.start + row),
            unread=[],
            findings={},
        )

    def report(self, position: int, rows: Any, reason: str, vital: bool = False) -> None:
        """Record that these rows of a column could not be read."""
        if len(rows):
            self.unread.append(Unread(position, np.asarray(rows), reason, vital))

    @property
    def are_numbers(self) -> bool:
        """Whether all columns are one array of numbers, so that none need be examined alone."""
        return isinstance(self.columns, np.ndarray) and self.columns.dtype != object

    def is_plain(self, position: int) -> bool:
        """Whether the column holds text, numbers or times, and not media."""
        if isinstance(self.columns, np.ndarray):
            return True
        column = self.columns[position]
        if column.dtype != object or column.ndim > 1:
            return column.ndim == 1
        return set(map(type, column[:: len(column) // 1000 + 1].tolist())) <= {str}

    @cached_property
    def _index(self) -> "NameIndex":
        return NameIndex(self.names)


class NameIndex:
    """Finds a column by its name or, failing that, as the only one spelled like it."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact = {name: position for position, name in enumerate(names)}

    def find(self, name: str) -> int | None:
        if name in self._exact:
            return self._exact[name]
        return self._loose.get(name_key(tidy(name)))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        positions: dict[str, int | None] = {}
        for name, position in self._exact.items():
            key = name_key(tidy(name))
            positions[key] = None if key in positions else position
        return positions


def objects(items: Collection[Any]) -> np.ndarray:
    """An array with one entry for each item, even if the items are arrays or tuples themselves."""
    return np.fromiter(items, dtype=object, count=len(items))


def as_text(column: np.ndarray) -> np.ndarray:
    """A column's cells as text, whole numbers without a decimal point."""
    if column.dtype == object:
        return column
    values, codes = np.unique(column, return_inverse=True)
    texts = ["" if value != value else str(value).removesuffix(".0") for value in values]
    return np.array(texts, dtype=object)[codes]


def distinct(column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's different cells, and those cells."""
    return factorise(as_text(column).tolist())


def factorise(items: Sequence[Any]) -> tuple[np.ndarray, list[Any]]:
    """Each item's position among the different items, and those, in the order of their coming."""
    positions = {item: position for position, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(positions.__getitem__, items), np.intp, len(items)), list(positions)
