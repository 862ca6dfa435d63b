"""Tell which columns hold numbers, and read them as they were read before."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos.data.cells import Cells, distinct
from neurochaos.data.numbers import (
    AmbiguousNumberError,
    is_number,
    read_numbers,
    read_plain,
    shown_mark,
    sign_first,
)
from neurochaos.data.spelling import TRUTHS, is_missing
from neurochaos.data.units import SECONDS, read_seconds, usual_unit

PERCENT = "%"
_LIST = re.compile(r"[1-9]\d?(, ?[1-9]\d?)+")


@dataclass(frozen=True)
class NumberColumn:
    """A column's numbers, and the unit that its cells state."""

    values: np.ndarray
    unit: str
    is_plain: bool = False  # whether every cell is empty or a number as a program writes it


def as_numbers(cells: Cells, position: int) -> NumberColumn | None:
    """The column as numbers, or None if it holds something else."""
    if position not in cells.findings:
        cells.findings[position] = _examine(cells, position)
    return cells.findings[position]


def _examine(cells: Cells, position: int) -> NumberColumn | None:
    if position in cells.declared or not cells.is_plain(position):
        return None
    column, mark = cells.columns[position], cells.marks[position]
    if _is_multiple_choice(column, mark == "," and "." in cells.marks):
        return None
    values = read_plain(column, mark)
    if values is not None:
        return NumberColumn(values, SECONDS if column.dtype.kind in "Mm" else "", is_plain=True)
    codes, texts = distinct(column)
    if not any(map(_could_be_number, texts)):
        return None
    texts = list(map(sign_first, texts))
    unit = stated_unit(texts)
    values = read_numbers(np.array(texts, dtype=object), mark or ".", unit)
    is_read = np.isfinite(values)
    is_word = np.isnan(values) & ~np.array([is_missing(text) for text in texts])
    read, unread = is_read[codes].sum(), is_word[codes].sum()
    # A few words among numbers are strays, and so are many of one kind, such as `pending`.
    are_strays = unread < read and unread <= max(1, read / 10)
    if are_strays or is_read.sum() > 4 * is_word.sum():
        return NumberColumn(values[codes], unit)
    return None


def unit_of(cells: Cells, position: int) -> str:
    """The unit of a column that is to be read as numbers."""
    if numbers := as_numbers(cells, position):
        return numbers.unit
    texts = distinct(cells.columns[position][:50])[1] if cells.is_plain(position) else []
    return SECONDS if np.isfinite([read_seconds(text) for text in texts]).any() else ""


def _could_be_number(text: str) -> bool:
    return any(map(str.isdecimal, text[:8])) or text.strip().lower() in ("true", "false")


def stated_unit(texts: Sequence[str]) -> str:
    """The unit that most of a column's different cells state."""
    if 2 * sum(text.rstrip().endswith(PERCENT) for text in texts[:200]) >= len(texts[:200]) > 0:
        return PERCENT
    return usual_unit(texts)


def _is_multiple_choice(column: np.ndarray, others_use_points: bool) -> bool:
    """Whether the commas in cells such as `1,2` separate the options that a person chose."""
    if column.dtype != object or "," not in "".join(column.tolist()):
        return False
    lists = [text for text in distinct(column)[1] if "," in text]
    if not all(map(_LIST.fullmatch, lists)):
        return False
    choices = [list(map(int, text.split(","))) for text in lists]
    are_in_order = all(chosen == sorted(set(chosen)) for chosen in choices)
    return not all(map(is_number, lists)) or (others_use_points and are_in_order)


def read_number_columns(
    cells: Cells, positions: Sequence[int], units: Mapping[int, str], known: np.ndarray | None
) -> np.ndarray:
    """These columns as floats (rows, columns). `units` go by the place among them.

    Where a column can be read in several ways, the `known` rows of the same columns decide.
    """
    numbers = _read_in_one_sweep(cells, positions)
    if numbers is None:
        numbers = np.empty((len(cells), len(positions)))
        unsettled: Any = range(len(positions))
    else:
        unsettled = [place for place, unit in units.items() if unit == PERCENT]
    for place in unsettled:
        before = None if known is None else known[:, place]
        numbers[:, place] = _read_column(cells, positions[place], units.get(place, ""), before)
    return numbers


def _read_in_one_sweep(cells: Cells, positions: Sequence[int]) -> np.ndarray | None:
    """All the numbers at once, if none is written in an unusual way. Wide tables need this."""
    columns: Any = cells.columns
    if cells.are_numbers:
        is_all = list(positions) == list(range(len(columns)))
        return np.array(columns.T if is_all else columns[positions].T, dtype=float, order="C")
    found = [cells.findings.get(position) for position in positions]
    if all(column and column.is_plain for column in found):
        return np.array([column.values for column in found if column]).T.copy()
    marks = {cells.marks[position] for position in positions}
    return read_plain_columns(columns, positions, *marks) if len(marks) == 1 else None


def read_plain_columns(
    columns: Any, positions: Sequence[int], mark: str | None
) -> np.ndarray | None:
    """`read_plain` of many columns of a text file at once, as (rows, columns)."""
    if isinstance(columns, list):
        return None
    # Its lines may give their numbers without making a string of each cell.
    numbers = columns.numbers(np.array(positions), mark) if hasattr(columns, "numbers") else None
    if numbers is None:
        numbers = read_plain(columns[:].T.take(positions, axis=1).ravel(), mark)
    return None if numbers is None else numbers.reshape(-1, len(positions))


def _read_column(cells: Cells, position: int, unit: str, known: np.ndarray | None) -> np.ndarray:
    column, mark = cells.columns[position], cells.marks[position]
    if not cells.is_plain(position):
        raise ValueError(f"{cells.names[position]!r} in {cells.origin} does not hold numbers.")
    if unit != PERCENT and (values := read_plain(column, mark)) is not None:
        return values
    codes, texts = distinct(column)
    texts = list(map(sign_first, texts))
    try:
        values = _read_texts(texts, mark, unit, known)[codes]
    except AmbiguousNumberError as error:
        row = next(row for row, code in enumerate(codes) if str(error) in texts[code])
        raise ValueError(
            f"In {cells.origin}, {cells.names[position]!r} on {cells.place(row)} is "
            f"{column[row]!r}, in which the comma can mark decimals or thousands: add "
            "--decimal comma or --decimal point."
        ) from None
    is_filled = np.array([bool(text.strip()) for text in texts], dtype=bool)[codes]
    cells.report(position, np.flatnonzero(np.isnan(values) & is_filled), "not a number")
    return values


def _read_texts(
    texts: list[str], mark: str | None, unit: str, known: np.ndarray | None
) -> np.ndarray:
    column = np.array(texts, dtype=object)
    known = np.empty(0) if known is None else known[np.isfinite(known)]
    if not len(known):
        return read_numbers(column, mark, unit)
    if np.isin(known, (0, 1)).all():
        column[:] = [str(TRUTHS.get(text.strip().lower(), text)) for text in texts]
    new_unit = stated_unit(texts)
    readings = []
    with suppress(AmbiguousNumberError):
        readings.append(read_numbers(column, mark, unit or new_unit))
    if not readings or not any(map(shown_mark, texts)):
        readings += [read_numbers(column, other, unit or new_unit) for other in ".,"]
    if (new_unit == PERCENT) != (unit == PERCENT):  # `5.1%` may have been `5.1` or `0.051`
        readings.append(readings[0] * (100 if new_unit == PERCENT else 0.01))
    gaps = [abs(_magnitude(reading) - _magnitude(known)) for reading in readings]
    # Other readings are a hundred times larger or smaller, so a near one is no accident.
    is_first_settled = mark is not None and gaps[0] < 1
    return readings[0 if is_first_settled else int(np.argmin(gaps))]


def _magnitude(values: np.ndarray) -> float:
    """The power of ten of a typical value."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.log10(np.median(sizes))) if len(sizes) else 0.0
