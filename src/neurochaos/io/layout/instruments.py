"""Know the exports of instruments that look like one table and are not.

A plate's grid has the rows `A`, `B`, `C` and the columns `1`, `2`, `3`. Luminex lists the same
samples again under the same header, for its medians and its counts.
"""

from collections.abc import Sequence
from itertools import groupby, takewhile
from string import ascii_uppercase

from neurochaos.data.numbers import is_number
from neurochaos.io.layout.header import Layout, Row

_PLATE_WIDTHS = (6, 8, 12, 24, 48)
_PLATE_ROWS = 8
_NAMING_COLUMNS = 2


def is_plate(rows: Sequence[Row], layout: Layout) -> bool:
    """Whether the data is a microplate's grid, which has a sample in each cell.

    A grid may also stand beside a proper table, only to show which sample is in which well.
    """
    end = layout.start + len(list(takewhile(any, rows[layout.start :])))
    # Numbers above numbers are easily taken for a title.
    near = range(max(layout.start - 3, 0), end)
    is_small = end - layout.start < _PLATE_ROWS
    return any(_starts_plate(rows, top) for top in (range(len(rows)) if is_small else near))


def _starts_plate(rows: Sequence[Row], top: int) -> bool:
    """Whether this row numbers the columns of a plate, and letters name the rows below."""
    header = [cell.strip().lstrip("0") for cell in rows[top][: 2 * max(_PLATE_WIDTHS)]]
    if "1" not in header[1:]:
        return False
    first = header.index("1", 1)
    numbers = list(takewhile(bool, header[first:]))
    if len(numbers) not in _PLATE_WIDTHS or numbers != [str(i + 1) for i in range(len(numbers))]:
        return False
    cells = (row[first - 1].strip().upper() for row in rows[top + 1 : top + 50] if row[first:])
    letters = [letter for letter, _ in groupby(filter(None, cells))][:4]
    return len(letters) == 4 and letters == sorted(set(letters) & set(ascii_uppercase))


def first_names(rows: Sequence[Row]) -> dict[int, str]:
    """The words that name the first row, by their column, if such words tell all rows apart."""
    starts = [row[:_NAMING_COLUMNS] for row in rows]
    first = starts[0] if len(rows) > 2 else []
    names = {i: cell for i, cell in enumerate(first) if cell and not is_number(cell)}
    different = {tuple(cell for i, cell in enumerate(row) if i in names) for row in starts}
    return names if len(different) == len(rows) else {}


def repeated_section(rows: Sequence[Row]) -> tuple[int, int] | None:
    """The headers of two sections that list the same samples, as for their medians and counts."""
    seen: dict[tuple[str, ...], int] = {}
    for has_cells, run in groupby(range(len(rows)), lambda i: sum(map(bool, rows[i])) > 2):
        top, *below = run
        names = first_names([rows[i] for i in below]) if has_cells else {}
        is_header = names and not any(map(is_number, rows[top][:_NAMING_COLUMNS]))
        key = (*filter(None, rows[top]), *names.values())
        if is_header and seen.setdefault(key, top) != top:
            return seen[key], top
    return None
