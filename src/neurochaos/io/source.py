"""A table in a file, as cells to read and as a file to write answers into."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import Cells, as_text
from neurochaos.data.dataset import Dataset
from neurochaos.data.schema import Schema
from neurochaos.data.spelling import is_missing
from neurochaos.io.formats.opening import is_parquet_name, kind_of_name
from neurochaos.io.outputs import free_name
from neurochaos.io.table import Block, Table

_RUN_TOGETHER = re.compile(r"-?[\d.]*\d[ ;]+-?[\d.]*\d")
_SHOWN = 4


@dataclass
class Problems:
    """What could not be read so far."""

    skipped: list[int] = field(default_factory=list)
    slipped: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)
    unread_examples: list[str] = field(default_factory=list)

    def notes(self, source: "Source") -> list[str]:
        """The problems, in sentences."""
        notes = []
        if self.skipped:
            places = f"{source.table.place} {listing(self.skipped)}"
            notes.append(f"Not data (a title, note, unit, total or header): {places}.")
        if self.unread:
            examples = "; ".join(self.unread_examples)
            more = "; ..." if self.unread.total() > _SHOWN else ""
            notes.append(
                f"Could not read {counted(self.unread.total(), 'cell')} ({listing(self.unread)}), "
                f"and took them as missing: {examples}{more}."
            )
        if self.slipped:
            notes.append(
                f"A separator seems to be missing on {listing(self.slipped)}, where two numbers "
                "share a cell, so the cells after it were not used: put it in."
            )
        if self.lost:
            count = counted(len(self.lost), source.noun)
            notes.append(f"Could not read {count}: {listing(self.lost, 20)}.")
        return notes


class Source:
    """The user's data. `Folder` is the same for a folder of files."""

    noun = "row"
    label: str | None = None  # the label column, where the source itself fixes it
    inputs: list[int] | None = None  # the input columns, likewise
    most_labelled = limits.LABELLED_ROWS
    sheet: Table | None = None  # the table of labels that goes with a folder

    def __init__(self, table: Table, progress: Progress = quietly) -> None:
        self.table, self.progress = table, progress
        # What was found out while choosing a block's inputs saves parsing it again to read them.
        self._findings: tuple[Block | None, dict[Any, Any]] = (None, {})

    @property
    def description(self) -> str:
        return f"{self.table.path} ({self.table.description})"

    def place(self, block: Block, row: int) -> str:
        """Where the user finds a row of this block."""
        return f"{self.table.place} {block.lines[row]}"

    def cells(self, block: Block, schema: Schema | None = None) -> Cells:
        """The block's cells. With a `schema`, they are named as it expects if they have no name."""
        table, (last, findings) = self.table, self._findings
        findings = findings if last is block else {}
        self._findings = (block, findings)
        return Cells(
            table.names,
            block.columns,
            len(block),
            table.marks,
            has_header=table.has_header,
            declared=table.categorical,
            origin=self.description,
            place=lambda row: self.place(block, row),
            folder=table.path.parent,
            progress=self.progress,
            findings=findings,
        )

    def read(
        self, block: Block, schema: Schema, read: Callable[[Cells], Dataset], problems: Problems
    ) -> tuple[Dataset, np.ndarray]:
        """The block's rows as `read` gives them, and which of them can be answered."""
        cells = self.cells(block, schema)
        last_input = max(position for part in schema.locate(cells) for position in part)
        self._refuse_short(block, np.flatnonzero(block.widths <= last_input))
        rows = read(cells)
        if slipped := self._slipped_cells(block, cells):
            columns = [as_text(column).copy() for column in cells.columns]
            for row, position in slipped.items():
                problems.slipped.append(self.place(block, row))
                for column in columns[position + 1 :]:
                    column[row] = ""
            rows = read(replace(cells, columns=columns, unread=[], findings={}))
        if schema.complete:
            self._refuse_gaps(rows, cells)
        problems.skipped += block.skipped
        return rows, self._account_for_unread(cells, problems)

    def _account_for_unread(self, cells: Cells, problems: Problems) -> np.ndarray:
        readable = np.ones(len(cells), dtype=bool)
        for unread in cells.unread:
            if unread.vital:
                readable[unread.rows] = False
                problems.lost += [f"{cells.place(row)} ({unread.reason})" for row in unread.rows]
                continue
            name, column = cells.names[unread.position], cells.columns[unread.position]
            problems.unread[unread.reason] += len(unread.rows)
            for row in unread.rows[: _SHOWN - len(problems.unread_examples)]:
                problems.unread_examples.append(f"{cells.place(row)}, {name}, {column[row][:30]!r}")
        return readable

    def _slipped_cells(self, block: Block, cells: Cells) -> dict[int, int]:
        """For each row in which two numbers share a cell, that cell's column."""
        slipped = {}
        for unread in (unread for unread in cells.unread if not unread.vital):
            position, column = unread.position, cells.columns[unread.position]
            if position + 1 < len(cells.names):  # a label has taken the place of a lost number
                ends = unread.rows[block.widths[unread.rows] == position + 1]
                self._refuse_short(block, [row for row in ends if not is_missing(column[row])])
            for row in (row for row in unread.rows if _RUN_TOGETHER.fullmatch(column[row])):
                if any(later[row] == "" for later in cells.columns[position + 1 :]):
                    slipped[row] = position
        return slipped

    def _refuse_short(self, block: Block, short: Collection[int]) -> None:
        """A row that ends too soon may have lost a cell anywhere."""
        for row in short:
            raise ValueError(
                f"{self.place(block, row).capitalize()} of {self.table.path} has "
                f"{counted(block.widths[row], 'cell')} where the table has "
                f"{len(self.table.names)} columns: put in the separator or the cell that is "
                "missing (NA will do)."
            )

    def _refuse_gaps(self, rows: Dataset, cells: Cells) -> None:
        for row, column in np.argwhere(~np.isfinite(rows.values[0].get("numbers", [[]])))[:1]:
            raise ValueError(
                f"In {self.table.path}, {rows.schema.inputs[column]!r} on {cells.place(row)} is "
                "not a number, and the paper's method needs every one: fill it in, or use the "
                "default model."
            )

    def default_output(self) -> Path:
        """Where the answers go unless the user says."""
        return free_name(self.table.path)

    def check_output(self, target: Path) -> None:
        """Refuse a name that promises another format, or a folder that is not ours to replace."""
        path = self.table.path
        if path.is_dir() and target.resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{target} would become part of the data set: name a folder outside.")
        if target.is_dir():
            files = (file for file in target.rglob("*") if not file.is_dir())
            if not path.is_dir() or not all(map(is_parquet_name, files)):
                raise ValueError(f"{target} is a folder that holds other things: name another.")
        if kind_of_name(target) not in (None, self.table.kind, kind_of_name(path)):
            raise ValueError(
                f"The output has the format of the input, so {target.name} would be misnamed: "
                f"end it as {path.name} ends."
            )
