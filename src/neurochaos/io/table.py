"""What every table format offers: names, blocks of rows, and a copy with columns added."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import NameIndex, as_text
from neurochaos.data.numbers import decimal_marks
from neurochaos.data.spelling import tidy
from neurochaos.io.plain_lines import LazyColumns

HOLDS_MANY = "lists or records"  # why a column is unused if a cell cannot stand for its values
# New columns for one block, by name: categories, floats or booleans, any of them with gaps.
Added = dict[str, Any]


@dataclass(frozen=True)
class Hints:
    """What the user says about a file; whatever is None is found from the file itself."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None  # its line, or 0 for none
    sheet: str | None = None
    label: str | None = None  # if it names a row and no column, the samples are in columns
    inputs: Sequence[str] = ()  # those of a saved model, which may likewise name rows
    samples_in_columns: bool = False
    empty_lists: Sequence[str] = ()  # the JSON fields in which `[]` says that no tag applies


@dataclass
class Block:
    """Data rows, column by column: text (dtype object), floats, `datetime64` or `timedelta64`.

    An empty cell is "", NaN or NaT.
    """

    columns: Sequence[np.ndarray] | np.ndarray  # one array if all are text: wide tables need that
    lines: np.ndarray  # where the user finds each row
    widths: np.ndarray  # how many cells each row had in the file
    skipped: list[int] = field(default_factory=list)  # lines that hold a title, note or total
    done: float = 1.0  # the share of the file read so far
    source: Any = None  # what the format needs to write these rows back
    # Cells for `write` to change: (row in this block, column) -> new text, or "" to clear.
    edits: dict[tuple[int, int], str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def edits_by_record(self, is_data: np.ndarray) -> dict[int, dict[int, str]]:
        """The edits of each row, by its position among records of which only some are data."""
        positions = np.flatnonzero(is_data).tolist() if self.edits else []
        by_record: dict[int, dict[int, str]] = {}
        for (row, column), text in self.edits.items():
            by_record.setdefault(positions[row], {})[column] = text
        return by_record

    def take(self, rows: np.ndarray) -> "Block":
        """The rows at these positions."""
        cells = self.columns
        if isinstance(cells, LazyColumns):
            taken: Any = cells.rows(rows.tolist()).T
        else:
            taken = cells.T[rows].T if isinstance(cells, np.ndarray) else [c[rows] for c in cells]
        return Block(taken, self.lines[rows], self.widths[rows])

    @staticmethod
    def join(blocks: Sequence["Block"]) -> "Block":
        """The rows of all the blocks."""
        lines = np.concatenate([block.lines for block in blocks])
        widths = np.concatenate([block.widths for block in blocks])
        if isinstance(blocks[0].columns, np.ndarray):
            return Block(np.concatenate([np.transpose(b.columns) for b in blocks]).T, lines, widths)
        columns = []
        for parts in zip(*(block.columns for block in blocks), strict=True):
            has_text = len({part.dtype.kind for part in parts}) > 1
            columns.append(np.concatenate(list(map(_beside_text, parts)) if has_text else parts))
        return Block(columns, lines, widths)


class Table(ABC):
    """A table in a file, read a block at a time, as often as needed."""

    place = "line"  # what the user calls a position in this format
    default_mark: str | None = None
    has_header = True
    categorical: Collection[int] = ()  # columns that the file itself declares to be categories
    declared_texts: Collection[int] = ()  # likewise, to be free text
    declared_label: int | None = None  # likewise, to hold the labels
    unnamed: Collection[int] = ()
    has_lists = False  # whether the format has lists of its own
    list_columns: Collection[int] = ()  # the columns of those, whose cells are JSON text
    tag_parts: Mapping[str, str] = {}  # the columns that make up a column of tags, with its name
    kind: str
    names: list[str]
    description: str

    def __init__(self, path: Path, hints: Hints) -> None:
        self.path, self.hints = path, hints
        self.unused: dict[int, str] = {}  # columns that the file itself says are no data, and why
        self.notes: list[str] = []  # sentences for the summary

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The whole file, in order."""

    @abstractmethod
    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        """Write the blocks back, without the columns in `drop` and with the added ones last."""

    @cached_property
    def head(self) -> Block:
        """The first block that has rows."""
        for block in self.blocks():
            if len(block):
                return block
        raise ValueError(f"{self.path} has no rows of data.")

    @cached_property
    def marks(self) -> list[str | None]:
        """Each column's decimal mark."""
        if self.hints.decimal:
            return [self.hints.decimal] * len(self.names)
        nothing = np.empty(0, dtype=object)
        texts = [column if column.dtype == object else nothing for column in self.head.columns]
        return decimal_marks(texts, self.default_mark)

    def set_names(self, header: Sequence[str]) -> None:
        """Give every column a name of its own."""
        limits.check_limit(len(header), limits.COLUMNS, "columns", "keep the ones that matter")
        names: dict[str, None] = {}
        repeats: dict[str, int] = {}
        for number, cell in enumerate(header, 1):
            stem = tidy(cell).removeprefix("# ") if number == 1 else tidy(cell)  # NumPy adds that
            name = stem = stem or f"column_{number}"
            while name in names:
                repeats[stem] = repeats.get(stem, 1) + 1
                name = f"{stem} ({repeats[stem]})"
            names[name] = None
        self.names = list(names)
        self.unnamed = {i for i, name in enumerate(names) if name == f"column_{i + 1}"}

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self.names)

    def find(self, name: str) -> int | None:
        """The column of this name or, failing that, the only one whose name is spelled like it."""
        return self._index.find(name)

    def locate(self, cell: str) -> Path:
        """The file that a cell names."""
        return self.path.parent / cell.strip()

    def answered_column(self, added_name: str) -> int | None:
        """The label column, for a name such as `species_predicted`."""
        label = added_name.rpartition("_predicted")[0]
        return self.find(label) if label else None

    def is_column_number(self, name: str) -> bool:
        return name.isdecimal() and 1 <= int(name) <= len(self.names)

    def column(self, name: str) -> int:
        """The column that the user means by a name, or by a number counted from 1."""
        position = self.find(name)
        if position is None and self.is_column_number(name):
            return int(name) - 1
        if position is None:
            raise ValueError(
                f"{self.path} ({self.description}) has no column {name!r}; "
                f"its columns are {listing(self.names, 20)}."
            )
        return position


def number_text(number: float) -> str:
    """A typed number as text that has only one reading: `1.234` alone could be a thousand."""
    text = repr(number).removesuffix(".0")
    return text + "0" if text[-4:-3] == "." and 1 <= abs(number) < 1000 else text


def _beside_text(column: np.ndarray) -> np.ndarray:
    return spell(column, number_text, "") if column.dtype.kind == "f" else as_text(column)


def spell(column: Any, write: Callable[[Any], Any], empty: Any) -> np.ndarray:
    """An added column as a format's own cells, calling `write` once for each different value."""
    codes, values = pd.factorize(column)
    return np.array([*map(write, values.tolist()), empty], dtype=object)[codes]
