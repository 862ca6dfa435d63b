"""One sheet of an Excel workbook. Values, their types and their number formats go back."""

import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.io.grid import DATA, HEADER, GridTable, Records
from neurochaos.io.outputs import open_output
from neurochaos.io.table import Added, Block, Hints, spell

_MOST_COLUMNS, _MOST_ROWS = 16_384, 1_048_576  # Excel's own limits


class WorkbookTable(GridTable):
    """A sheet, held in memory. The raw form of a row is a list of openpyxl's cells."""

    kind = "workbook"
    place = "row"

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints)
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            try:
                unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
                what = "bytes in the unpacked workbook"
                limits.check_limit(unpacked, limits.WORKBOOK_BYTES, what, "save it as CSV")
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                sheet = self._choose(book.worksheets)
                self.raw = list(_rows(sheet))
            except (ValueError, MemoryError):
                raise
            except Exception as error:  # a damaged workbook fails in whichever parser meets it
                raise ValueError(
                    f"{path} is damaged or is not an .xlsx workbook: save it again as .xlsx or CSV."
                ) from error
        self.title, self.epoch = sheet.title, book.epoch
        self.description = f"sheet {sheet.title!r}"
        if others := [repr(other.title) for other in book.worksheets if other is not sheet]:
            self.description += f"; --sheet can choose {listing(others)}"
        self.rows = [[_text(cell.value) for cell in row] for row in self.raw]
        # A sheet has no short rows, and no header that is too short: only empty cells.
        width = max(map(len, self.rows), default=0)
        _check_cells(width * len(self.rows))
        for row in self.rows:
            row += [""] * (width - len(row))
        self.lay_out(next(self.records(), None))

    def _choose(self, sheets: list[Any]) -> Any:
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state a wrong size
        if self.hints.sheet is not None:
            for sheet in sheets:
                if sheet.title.strip().casefold() == self.hints.sheet.strip().casefold():
                    return sheet
            titles = listing(sheet.title for sheet in sheets)
            raise ValueError(f"{self.path} has no sheet {self.hints.sheet!r}, only {titles}.")
        sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
        if len(sheets) == 1:
            return sheets[0]
        sizes = [sum(map(len, islice(_rows(sheet), 30))) for sheet in sheets]
        return next(s for s, size in zip(sheets, sizes, strict=True) if 3 * size >= max(sizes))

    def records(self) -> Iterator[Records]:
        total = len(self.rows)
        step = max(limits.block_rows(len(self.rows[0])), limits.HEAD_ROWS) if total else 1
        for start in range(0, total, step):
            end = min(start + step, total)
            rows, raw = self.rows[start:end], self.raw[start:end]
            yield Records(rows, np.arange(start + 1, end + 1), raw, end / total)

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        book = openpyxl.Workbook(write_only=True)
        book.epoch = self.epoch
        sheet = book.create_sheet(self.title)
        kept = [i for i in range(len(self.names)) if i not in drop]
        needs_header = not self.has_header
        try:
            for block, added in answers:
                limits.check_limit(len(kept) + len(added), _MOST_COLUMNS, "columns", "use CSV")
                records, roles = block.source
                values = zip(*(spell(c, lambda v: v, None) for c in added.values()), strict=True)
                for raw, role in zip(records.raw, roles, strict=True):
                    if needs_header and role == DATA:
                        names = [*(self.names[i] for i in kept), *added]
                        sheet.append([_cell(sheet, name) for name in names])
                        needs_header = False
                    old = [_copy(sheet, raw[i]) if i < len(raw) else None for i in kept]
                    new = next(values) if role == DATA else added if role == HEADER else ()
                    sheet.append(old + [_cell(sheet, value) for value in new])
        finally:
            sheet.close()
        with open_output(target) as file:
            book.save(file)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Each row up to its last value."""
    size = 0
    for row in islice(sheet.iter_rows(), _MOST_ROWS):
        _check_cells(size := size + len(row))
        cells = list(row)
        while cells and cells[-1].value is None:
            cells.pop()
        yield cells


def _check_cells(count: int) -> None:
    cure = "delete stray cells far from the table, or save it as CSV"
    limits.check_limit(count, limits.WORKBOOK_CELLS, "cells in the sheet", cure)


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # A true number must not look like 1.234, which typed text can mean as a thousand.
        return text + "0" if text[-4:-3] == "." and 1 <= abs(value) < 1000 else text
    return "" if value is None else str(value)


def _copy(sheet: Any, old: Any) -> Any:
    if old.value is None or old.data_type == "e":
        return old.value
    return _cell(sheet, old.value, old.number_format)


def _cell(sheet: Any, value: Any, number_format: str = "General") -> Any:
    """What to append so that openpyxl writes just this value."""
    cell = None
    if isinstance(value, str) and value.startswith(("=", "#")):  # not a formula, not an error
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
    elif type(value) in (int, float) and float(f"{value:.16g}") != value:  # it would be rounded
        cell = WriteOnlyCell(sheet, repr(value))
        cell.data_type = "n"
    if number_format != "General":
        cell = cell or WriteOnlyCell(sheet, value)
        cell.number_format = number_format
    return cell or value
