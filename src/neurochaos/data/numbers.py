"""Read numbers as people write them: `1,5`, `1,234.5`, `1 234,5`, `12%`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from neurochaos.data.cells import distinct
from neurochaos.data.spelling import TRUTHS, is_missing
from neurochaos.data.units import SECONDS, as_seconds, conversion, read_seconds, split_unit

_LOOKALIKES = str.maketrans("\xa0\u202f\u2009\u2019\u2212\uff0d\uff0e\uff0c", "   '--.,", "$€£¥\0")
_NUMBER = re.compile(r"([-+]?)([.,]?\d(?:[\d.,' ]*[\d.,])?)([eE][-+]?\d+)? ?(%?)")
# It takes decimals, as `2-` is a grade and `60+` is an age group.
_SIGN_LAST = re.compile(r"([\d.,' ]*[.,]\d+) ?([-+])")
_CURRENCIES = frozenset("$€£¥")
_BOUND = re.compile(r"[<>\u2264\u2265][^<>]{1,20}")
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}((,\d\d)*[, ']\d{3})+)(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?"),
}


class AmbiguousNumberError(ValueError):
    """`1,234` where nothing tells whether the comma marks decimals or thousands."""


def _readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    text = cell.translate(_LOOKALIKES).strip()
    # Accountants write a loss in brackets, and nothing as a dash after the currency sign.
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    elif text == "-" and not _CURRENCIES.isdisjoint(cell):
        text = "0"
    match = _NUMBER.fullmatch(text)
    if not match or math.isinf(float("1" + (match[3] or ""))):
        return {}
    sign, digits, exponent, percent = match.groups("")
    return {
        mark: float(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + exponent)
        / (100 if percent else 1)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return cell.replace(".", "", 1).isdecimal() or bool(_readings(sign_first(cell)))


def sign_first(cell: str) -> str:
    """`2.50-`, as accounting programs write it, as `-2.50`.

    `read_number` cannot do this itself, as the hashes in ledgers rest on what it reads.
    """
    match = _SIGN_LAST.fullmatch(cell.translate(_LOOKALIKES).strip())
    return match[2] + match[1] if match else cell


def read_number(cell: str, mark: str | None = ".") -> float:
    """The cell's value, or NaN. `mark` settles only a cell that can be read in two ways."""
    if mark != "," and "_" not in cell:
        with suppress(ValueError):
            return value if math.isfinite(value := float(cell)) else math.nan
    if cell.lower() in ("true", "false"):
        return TRUTHS[cell.lower()]
    readings = _readings(cell)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), math.nan)
    if mark is None:
        raise AmbiguousNumberError(cell)
    return readings[mark]


def read_numbers(column: np.ndarray, mark: str | None, unit: str = "") -> np.ndarray:
    """A column as floats in `unit`, with NaN for each cell that is no number.

    A bound, such as `<0.1` or `>LOQ`, is an infinity: it stands for that end of the scale.
    """
    values = read_plain(column, mark)
    if values is not None:
        return values
    codes, cells = distinct(column)
    return np.array([_read_measure(cell.strip(), mark, unit) for cell in cells], float)[codes]


def _read_measure(cell: str, mark: str | None, unit: str) -> float:
    if _BOUND.fullmatch(cell) and not is_missing(cell):
        return -math.inf if cell[0] in "<\u2264" else math.inf
    value = read_number(cell, mark)
    if math.isnan(value) and unit == SECONDS:
        return read_seconds(cell)
    if math.isnan(value) and unit:
        number, cell_unit = split_unit(cell, unit)
        return read_number(number, mark) * conversion(cell_unit, unit)
    return value


def read_plain(column: np.ndarray, mark: str | None) -> np.ndarray | None:
    """The quick way, for a column of nothing but plain numbers and empty cells."""
    if column.dtype.kind in "Mm":
        return as_seconds(column)
    if column.dtype != object:
        return _finite(column)
    cells = column.tolist()
    joined = "".join(cells)
    if "_" in joined or (mark == "," and "." in joined):  # Python reads 1_2 as 12
        return None
    if mark == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    try:
        return _finite(cells if all(cells) else [cell or "nan" for cell in cells])
    except ValueError:
        return None


def _finite(numbers: Any) -> np.ndarray:
    values = np.array(numbers, dtype=float)
    values[np.isinf(values)] = np.nan
    return values


def decimal_marks(columns: Sequence[np.ndarray], default: str | None) -> list[str | None]:
    """Each column's decimal mark: what its own cells show, else what the other columns show."""
    joined = ["".join(column.tolist()) for column in columns]
    if not any("," in text for text in joined):
        return ["." if any("." in text for text in joined) else None] * len(columns)
    shown = [
        _commonest(islice(filter(None, map(shown_mark, column)), 5))
        if "," in text or "." in text
        else None
        for column, text in zip(columns, joined, strict=True)
    ]
    usual = _commonest(filter(None, shown)) or default
    return [mark or usual for mark in shown]


def shown_mark(cell: str) -> str | None:
    """The decimal mark, if the cell is a number under only one."""
    readings = _readings(cell)
    return next(iter(readings)) if len(readings) == 1 else None


def _commonest(marks: Iterable[str]) -> str | None:
    return next((mark for mark, _ in Counter(marks).most_common(1)), None)
