"""One sheet of an Excel workbook. The output is the whole workbook, with our cells added."""

import datetime
import io
import zipfile
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.numbers import decimal_marks, read_number
from neurochaos.io.formats.sheet_xml import SheetXml
from neurochaos.io.layout.grid import Changes, GridTable, Records
from neurochaos.io.outputs import open_output
from neurochaos.io.table import Added, Block, Hints, number_text


class WorkbookTable(GridTable):
    """A sheet, held in memory. The raw form of a row is its values, each of its own type."""

    kind = "workbook"

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints)
        try:
            self._load()
        except (ValueError, MemoryError, PermissionError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # each parser fails in its own way, and Rust's may panic
            raise ValueError(
                f"{path} is damaged or is not an .xlsx workbook: save it again as .xlsx or CSV."
            ) from error
        self.rows = [list(map(_text, row)) for row in self.values]
        if unsaved := self.sheet.unsaved_formulas():
            self.notes.append(
                f"Some formulas in {path.name} have no saved result, and were read as empty: "
                "open and save the file in a spreadsheet to use them."
            )
        self.lay_out(self.rows, hints.header)
        for column in unsaved:  # it only looks empty, so it must not be taken for the labels
            if not any(row[column] for row in self.rows[self.layout.start :]):
                self.unused[column] = "formulas with no saved result"
        hidden = (column for column in self.sheet.hidden_columns() if column < len(self.names))
        self.unused |= dict.fromkeys(hidden, "hidden")

    def _load(self) -> None:
        with zipfile.ZipFile(self.path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        what = "bytes in the unpacked workbook"
        limits.check_limit(unpacked, limits.WORKBOOK_BYTES, what, "save it as CSV")
        # Held, because the user may save the file anew before our cells are added to it.
        self.content = self.path.read_bytes()
        book = CalamineWorkbook.from_filelike(io.BytesIO(self.content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.title = self._choose(sheets)
        self.description = f"sheet {self.title!r}"
        if others := [repr(sheet.name) for sheet in sheets if sheet.name != self.title]:
            self.description += f"; --sheet can choose {listing(others)}"
        self.sheet = SheetXml(self.path, self.content, self.title)
        height, width = self.sheet.size()
        cure = "delete stray cells far from the table, or save it as CSV"
        limits.check_limit(height * width, limits.WORKBOOK_CELLS, "cells in the sheet", cure)
        sheet = book.get_sheet_by_name(self.title, load_merged_cells=True)
        self.values: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        # A formula without a result is no value, but nothing of ours may be written over it.
        for row in self.values:
            row += [""] * (width - len(row))
        self.merged = [self._spread(*corners) for corners in sheet.merged_cell_ranges or []]

    def _choose(self, sheets: list[Any]) -> str:
        """The sheet that the user named, or the first visible one of some size."""
        if self.hints.sheet is not None:
            for sheet in sheets:
                if sheet.name.strip().casefold() == self.hints.sheet.strip().casefold():
                    return sheet.name
            titles = listing(sheet.name for sheet in sheets)
            raise ValueError(f"{self.path} has no sheet {self.hints.sheet!r}, only {titles}.")
        sheets = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or sheets
        if len(sheets) == 1:
            return sheets[0].name
        sizes = {
            sheet.name: SheetXml(self.path, self.content, sheet.name).first_values()
            for sheet in sheets
        }
        return next(title for title, size in sizes.items() if 3 * size >= max(sizes.values()))

    def _spread(self, start: tuple[int, int], end: tuple[int, int]) -> list[tuple[int, int]]:
        """Give a merged range's value to all its cells, and return them. A title stays one cell."""
        rows = range(start[0], min(end[0] + 1, len(self.values)))
        cells = list(product(rows, range(start[1], min(end[1] + 1, len(self.values[0])))))
        if cells and sum(value != "" for value in self.values[start[0]]) > 1:
            for row, column in cells:
                self.values[row][column] = self.values[start[0]][start[1]]
        return cells

    @cached_property
    def marks(self) -> list[str | None]:
        """Only text shows a decimal mark: a true number has none."""
        if self.hints.decimal:
            return [self.hints.decimal] * len(self.names)
        columns = zip(*(self.values[line - 1] for line in self.head.lines.tolist()), strict=True)
        texts = [[cell for cell in column if isinstance(cell, str)] for column in columns]
        return decimal_marks([np.array(cells, dtype=object) for cells in texts], None)

    def records(self) -> Iterator[Records]:
        total = len(self.rows)
        step = max(limits.block_rows(len(self.rows[0])), limits.HEAD_ROWS) if total else 1
        for start in range(0, total, step):
            end = min(start + step, total)
            rows, raw = self.rows[start:end], self.values[start:end]
            yield Records(rows, np.arange(start + 1, end + 1), raw, end / total)

    def stored_as(self, text: str, row: int | None = None, column: int | None = None) -> Any:
        """As the same label beside it is stored, or else as Excel would take it if typed."""
        peers: Iterable[Any] = [] if row is None else self.values[row]
        if column is not None:
            peers = (values[column] for values in self.values)
        for peer in peers:
            if isinstance(peer, str | float | int) and _text(peer) == text:
                return peer
        number = read_number(text)
        return number if np.isfinite(number) and _text(float(number)) == text else text

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.patch(target, self.changes(answers, drop))

    def patch(self, target: Path | None, changes: Changes) -> None:
        sheet = SheetXml(self.path, self.content, self.title)
        for cells in self.merged:
            if any(column in changes.get(row, ()) for row, column in cells):
                sheet.unmerge(*cells[0])
                for row, column in cells[1:]:
                    value = self.values[row][column]
                    changes.setdefault(row, {}).setdefault(column, None if value == "" else value)
        top = min(changes, default=0)
        if not self.has_header and (top < 0 or (top < self.layout.start and any(self.rows[top]))):
            sheet.insert_row(top + 1)
            changes = {row + 1: values for row, values in changes.items()}
        with open_output(target) as file:
            sheet.write(file, changes, (target or self.path).suffix.lower(), len(self.names))


def _text(value: Any) -> str:
    if isinstance(value, float):
        return number_text(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(getattr(value, "value", value))  # an error, such as #N/A, has its text as its value
