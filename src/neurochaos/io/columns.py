"""Tell measurements and categories from row numbers, ids, dates and free text."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.data.cells import distinct, is_missing, read_categories, words
from neurochaos.data.numbers import read_numbers, read_plain
from neurochaos.io.table import Block, Table

NUMBERS, CATEGORIES = "numbers", "categories"

NOTE_WORDS = frozenset(words("comment comments description note notes remark remarks"))
_ID_WORDS = frozenset(words("accession barcode guid id identifier rowid uuid"))
_THING_WORDS = frozenset(words("animal case participant patient sample specimen subject"))
_SERIAL_WORDS = _THING_WORDS.union(
    words("# code idx index no nr num number obs record row serial unnamed")
)
_DATE_WORDS = frozenset(words("date datetime datum timestamp"))
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?[-. ]+[^\W\d]{3,9}[-. ]+\d{2,4}"
    r"|[^\W\d]{3,9} \d\d?,? \d{4})([T ].*)?|\d\d?:\d\d:\d\d.*"
)
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*(?:( [^\d\s]\S{0,7})|(?<=[.,]\d)\d*([^\d\s.,%]{1,4}))")


@dataclass(frozen=True)
class Role:
    """What a column holds: NUMBERS, CATEGORIES, or the reason why it is no input."""

    kind: str
    unit: str = ""  # written after each number


def find_roles(
    table: Table, sample: Block, rows: np.ndarray, skip: Collection[int], use: Collection[int] = ()
) -> dict[int, Role]:
    """The role of each column outside `skip`. Those in `use` are inputs whatever they look like.

    `rows` are the positions of the sample's rows in the whole table.
    """
    roles, numbers = {}, {}
    for position in (i for i in range(len(table.names)) if i not in skip):
        column = sample.columns[position]
        declared = position in table.categorical
        values, unit = (None, "") if declared else _as_numbers(column, table.marks[position])
        roles[position] = Role(CATEGORIES if values is None else NUMBERS, unit)
        if values is not None:
            numbers[position] = values
    for position in (i for i in roles if i not in use):
        name = words(table.names[position])
        if position in numbers:
            reason = _why_not_numbers(numbers[position], rows, name, position == 0)
            is_key = position == 0 and 0 in table.unnamed and _dwarfs_the_rest(numbers, table)
            if is_key or _is_zero_padded(sample.columns[position]):
                reason = reason or "ids"
        else:
            reason = _why_not_categories(sample.columns[position], name)
        roles[position] = Role(reason) if reason else roles[position]
    return roles


def _as_numbers(column: np.ndarray, mark: str | None) -> tuple[np.ndarray | None, str]:
    """The column's numbers and their unit, or None if it is text."""
    values = read_plain(column, mark)
    if values is not None:
        return values, ""
    codes, cells = distinct(column)
    matches = [_WITH_UNIT.fullmatch(cell.strip()) for cell in cells[:200]]
    units = Counter(match[1] or match[2] for match in matches if match).most_common(1)
    unit = units[0][0] if units and 2 * units[0][1] > len(matches) else ""
    values = read_numbers(np.array(cells, dtype=object), mark or ".", unit)
    is_read = np.isfinite(values)
    is_word = np.array([not ok and not is_missing(c) for ok, c in zip(is_read, cells, strict=True)])
    read, unread = is_read[codes].sum(), is_word[codes].sum()
    # A few words among numbers are strays, and so are many of one kind, such as `<LOD`.
    strays = unread < read and unread <= max(1, read / 10)
    return values[codes] if strays or is_read.sum() > 4 * is_word.sum() else None, unit


@np.errstate(over="ignore", invalid="ignore")
def _why_not_numbers(values: np.ndarray, rows: np.ndarray, name: list[str], is_first: bool) -> str:
    filled = np.isfinite(values)
    values, rows = values[filled], rows[filled]
    if not len(values):
        return "empty"
    if _DATE_WORDS.intersection(name[:1] + name[-1:]):
        return "dates"
    if np.any(values != np.floor(values)):
        return ""
    if _ID_WORDS.intersection(name[:1] + name[-1:]):
        return "ids"
    count, kinds, steps = len(values), len(pd.unique(values)), np.diff(values)
    if _names_things(name, kinds) or (kinds >= 0.9 * count and _is_serial(name)):
        return "ids"
    if kinds < 0.98 * count or count < 4:
        return ""
    # In a short table a measurement can rise, or fill a range, by chance.
    span = np.ptp(values) + 1
    counts_rows = np.mean(np.abs(steps) == np.diff(rows)) > 0.85 and count >= 5
    fills_range = span == count and (is_first or count >= 10)
    shuffled = count >= 30 and span <= 2 * (rows[-1] + 1) and kinds == count
    rises = is_first and count >= 12 and (steps > 0).all()
    is_even = count >= 12 and np.ptp(steps) == 0
    return "row numbers" if counts_rows or is_even or fills_range or shuffled or rises else ""


def _is_serial(name: list[str]) -> bool:
    return name == ["index", "level"] or (bool(name) and _SERIAL_WORDS.issuperset(name))


def _names_things(name: list[str], kinds: int) -> bool:
    """Whether a column such as `Patient no` tells who was measured, perhaps several times."""
    return kinds > 2 and _is_serial(name) and not _THING_WORDS.isdisjoint(name)


def _is_zero_padded(column: np.ndarray) -> bool:
    cells = column[:50].tolist() if column.dtype == object else []
    is_code = all(cell.isdecimal() for cell in cells) and len(set(cells)) > 0.9 * len(cells) > 3
    return is_code and any(len(cell) > 2 and cell[0] == "0" for cell in cells)


def _dwarfs_the_rest(numbers: dict[int, np.ndarray], table: Table) -> bool:
    """Whether a first column without a name is codes: whole, varied and unlike any measurement."""
    values = numbers[0][np.isfinite(numbers[0])]
    if not len(values) or np.any(values % 1) or len(pd.unique(values)) < 0.8 * len(values):
        return False
    if table.has_header:  # the only name that is missing, as R and pandas write row names
        return True
    rest = [np.nanmax(np.abs(other), initial=0) for i, other in numbers.items() if i != 0]
    return bool(np.median(values) > max(10_000, 100 * max(rest, default=np.inf)))


def _why_not_categories(column: np.ndarray, name: list[str]) -> str:
    counts = Counter(filter(None, read_categories(column).tolist()))
    filled, kinds = counts.total(), len(counts)
    if not filled:
        return "empty"
    if _ID_WORDS.intersection(name[:1] + name[-1:]):
        return "ids"
    common = [text for text, _ in counts.most_common(100)]
    if 2 * sum(_DATE.fullmatch(text) is not None for text in common) > len(common):
        return "dates"
    is_numbered = all(re.search(r"\d", text) for text in common)
    is_prose = np.median([len(text.split()) for text in common]) >= 3
    is_varied = (kinds >= 0.9 * filled and filled > 3) or (kinds >= filled / 2 and kinds > 20)
    if NOTE_WORDS.intersection(name) or (is_prose and (is_varied or kinds > 50)):
        return "free text"
    if is_varied or (is_numbered and _names_things(name, kinds)):
        return "ids or names"
    return f"more than {limits.CATEGORIES:,} categories" if kinds > limits.CATEGORIES else ""
