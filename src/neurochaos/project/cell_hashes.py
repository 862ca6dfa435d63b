"""Hash cells by what they mean, so that a spreadsheet's respelling of them changes no hash.

Ledgers keep these hashes, so the way that they are made must never change.
"""

import math
import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from neurochaos.data.cells import as_text
from neurochaos.data.numbers import read_number, read_plain

_LONG_INTEGER = 1e11  # from here on, a spreadsheet writes 1.23457E+11
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_MISSING = r"na|n/a|nan|null|none|<na>|#n/a"
# The start of a cell, in lower case and without spaces, that may be more than plain text.
_MAY_BE_VALUE = re.compile(
    rf"\0(?:[-+(.,$€£¥\u2212]*\d|{_MONTH}-?\d|(?:true|false|{_MISSING})(?![^\0]))"
)
_DATE = re.compile(
    rf"(?:(\d{{1,4}}|{_MONTH})[-/. ]+(\d{{1,4}}|{_MONTH})(?:[-/., ]+(\d{{1,4}}))?\.?)?"
    r"(?:[t ]*(\d\d?):(\d\d)(?::[\d.,]+)? ?(?:[ap]m|z)?)?"
)


def mix(values: np.ndarray) -> np.ndarray:
    """Scramble 64-bit integers, as the end of SplitMix64 does. Only 0 gives 0."""
    values = values * np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(29)
    return values


def salt(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def salted(hashes: np.ndarray, salts: int | np.ndarray) -> np.ndarray:
    """So that a sum over the columns tells which column had which value."""
    return mix(mix(hashes) * np.asarray(2 * salts + 1, np.uint64))


def hash_texts(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    return pd.util.hash_array(np.array(texts, dtype=object), categorize=False)


def hash_numbers(numbers: np.ndarray) -> np.ndarray:
    """A hash of the first 11 digits or so, as programs differ in the last. NaN gives 0."""
    bits = (numbers.astype(float, copy=False) + 0.0).view(np.uint64)  # the sum makes -0.0 into 0.0
    hashes = (bits + np.uint64(3 << 15)) >> np.uint64(16)
    hashes[np.isnan(numbers)] = 0
    return hashes


def hash_cells(column: np.ndarray, mark: str | None) -> tuple[np.ndarray, Any]:
    """Each cell's hash by its meaning, which is 0 if it is missing, and a hash of its spelling.

    The second is 0 for all but dates, whose meaning leaves out what a spreadsheet may drop.
    """
    numbers = read_plain(column[:20], mark)  # most columns of text stop here
    numbers = None if numbers is None else read_plain(column, mark)
    if numbers is not None and not has_long_numbers(numbers):
        return hash_numbers(numbers), np.uint64(0)
    codes, cells = pd.factorize(as_text(column))
    # One operation on all the cells joined is far quicker than one on each.
    joined = "\0".join(["", *cells]).encode(errors="replace").decode()
    if joined.count("\0") > len(cells):
        joined = "\0".join(["", *(cell.replace("\0", "") for cell in cells)])
    joined = "".join(unicodedata.normalize("NFC", joined).casefold().split())
    texts = joined.split("\0")[1:]
    meanings, spellings = hash_texts(texts), np.zeros(len(cells), np.uint64)
    meanings[np.array(texts, dtype=object) == ""] = 0
    if _MAY_BE_VALUE.search(joined):
        values = [_value(cell, mark) for cell in cells]
        is_value = np.array([value is not None for value in values])
        spellings = np.where([isinstance(value, int) for value in values], meanings, spellings)
        meanings[is_value] = hash_numbers(np.array(values, dtype=float)[is_value])
    return meanings[codes], spellings[codes]


def has_long_numbers(numbers: np.ndarray) -> Any:
    """Of one column, or of each of several (rows, columns)."""
    return (np.abs(numbers) >= _LONG_INTEGER).any(axis=0)


@lru_cache(maxsize=1 << 14)
def _value(cell: str, mark: str | None) -> float | int | None:
    """A float for a number, an int for a date, NaN if missing, or None for plain text."""
    text = cell.strip().lower()
    if len(text) > 40 or (text.isdecimal() and int(text) >= _LONG_INTEGER):
        return None  # every digit of a long id counts, and a float would drop the last
    if not text or re.fullmatch(_MISSING, text):
        return math.nan
    if not math.isnan(number := read_number(text, mark or ".")):
        return float(number)
    if (parts := _date_parts(text)) is None:
        return None
    return -sum(part * 100**place for place, part in enumerate([*parts, 1]))


def _date_parts(text: str) -> list[int] | None:
    """The numbers of a date, sorted as their order differs by country, then its hour and minute."""
    match = _DATE.fullmatch(text.lower())
    if not (match and text):
        return None
    *date, hour, minute = match.groups("")
    numbers = [int(p) if p.isdecimal() else _MONTHS.index(p[:3]) + 1 for p in filter(None, date)]
    return [*sorted(number % 100 for number in numbers), int(hour or 0) % 12, int(minute or 0)]


def is_respelling(old: str, new: str) -> bool:
    """Whether a spreadsheet may save `old` as `new`, as `01` becomes `1` and `1-2` `2-Jan`."""
    if any(read_number(old, ".") == read_number(new, mark) for mark in ".,"):
        return True
    old_parts, new_parts = _date_parts(old), _date_parts(new)
    return bool(old_parts and new_parts and set(old_parts) <= set(new_parts))
