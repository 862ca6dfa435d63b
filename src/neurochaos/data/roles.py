"""Find the columns of a file that must not be inputs, because they mislead or leak the answer.

- Ids and names have a header such as `id` or `Patient no`, or are words that hardly ever repeat.
- Row numbers count the rows, or rise as a counter with skips does.
- Dates may be written as `20240131`. Clock times count if they rise from row to row.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.categories import category_key
from neurochaos.data.cells import Cells, distinct
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.spelling import has_file_ending, is_missing, words

DATES, ROW_NUMBERS, IDS = "dates or times", "row numbers", "ids"
EMPTY, FOLLOWS_LABELS = "empty", "its gaps follow the labels'"

NOTE_WORDS = frozenset(words("comment comments description note notes remark remarks"))
_ID_WORDS = frozenset(words("accession barcode guid id identifier rowid uuid"))
_THING_WORDS = frozenset(words("animal case participant patient sample specimen subject"))
_SERIAL_WORDS = _THING_WORDS.union(
    words("# code idx index no nr num number obs record row serial unnamed")
)
_DATE_WORDS = frozenset(words("date datetime datum timestamp"))
_CLOCK_WORDS = frozenset(words("batch day elapsed frame hour month order run t time week year"))
_MEASURE_WORDS = frozenset(
    words("age altitude amount angle area concentration depth diameter distance dose energy")
    + words("frequency height income lambda length mass pressure price score size speed temp")
    + words("temperature voltage volume wavelength wavenumber weight width wl")
    + words("cm ev ghz hz kg khz km mg mhz ml mm mv nm ppm um")
)
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?[-. ]+[^\W\d]{3,9}[-. ]+\d{2,4}"
    r"|[^\W\d]{3,9} \d\d?,? \d{4})([T ].*)?|\d\d?:\d\d:\d\d.*"
)
# In a shorter table, a measurement can rise from row to row by chance.
_ROWS_TO_SHOW_ORDER = 12
# A counter's first skip is longer than this many median ones once in a hundred tables.
_SKIPS_AT_THE_START = 7


def find_non_inputs(
    cells: Cells,
    positions: Sequence[int],
    rows: np.ndarray,
    labelled: np.ndarray,
    unnamed: Collection[int] = (),
) -> dict[int, str]:
    """Those of these columns that are no input of any kind, each with the reason.

    The cells may be a sample: `rows` are the positions of their rows in the whole table.
    """
    plain = [position for position in positions if cells.is_plain(position)]
    filled = np.array([_filled(cells, position) for position in plain], dtype=bool)
    reasons = {}
    for position, is_filled in zip(plain, filled, strict=True):
        if not is_filled.any():
            reasons[position] = EMPTY
        elif as_numbers(cells, position):
            reasons[position] = _why_not_numbers(cells, position, rows, position in unnamed)
        else:
            reasons[position] = _why_not_text(cells.columns[position], words(cells.names[position]))
    measured = _measured_rows(filled, [not reasons[position] for position in plain], labelled)
    for position, is_filled in zip(plain, filled, strict=True):
        if 0 < is_filled.sum() < len(rows) and _mirrors(is_filled[measured], labelled[measured]):
            reasons[position] = FOLLOWS_LABELS
    return {position: reason for position, reason in reasons.items() if reason}


def _measured_rows(filled: np.ndarray, are_inputs: list[bool], labelled: np.ndarray) -> np.ndarray:
    """Which rows were measured, given what is `filled` (columns, rows).

    The others say nothing about how the columns were filled in.
    """
    if len(filled) <= 2:
        return np.ones(len(labelled), dtype=bool)
    mostly, at_all = 2 * filled.sum(axis=0) > len(filled), filled[are_inputs].any(axis=0)
    # A labelling tool can add more columns than the data has. All the rows that it has not
    # reached then look mostly empty.
    awaits_tool = (mostly & ~labelled).sum() < 2
    is_many = (at_all & ~labelled).sum() >= min(10, len(labelled) / 10)
    return np.where(awaits_tool and is_many, at_all, mostly)


def _filled(cells: Cells, position: int) -> np.ndarray:
    if numbers := as_numbers(cells, position):
        return ~np.isnan(numbers.values)
    codes, texts = distinct(cells.columns[position])
    return np.array([bool(category_key(text)) for text in texts], dtype=bool)[codes]


def _mirrors(filled: np.ndarray, labelled: np.ndarray) -> bool:
    """Whether the column is filled on the labelled rows alone, or on the others alone."""
    if labelled.sum() < 2 or (~labelled).sum() < 2:
        return False
    with_label, without = filled[labelled].mean(), filled[~labelled].mean()
    is_lopsided = abs(with_label - without) >= 0.85 or (without == 0 and with_label > 0)
    # The chi-square statistic of the two masks. By chance it passes 7 once in a hundred tables.
    spread = filled.var()
    return is_lopsided and (with_label - without) ** 2 * len(filled) * labelled.var() > 7 * spread


@np.errstate(over="ignore", invalid="ignore")
def _why_not_numbers(cells: Cells, position: int, rows: np.ndarray, is_unnamed: bool) -> str:
    column, name = cells.columns[position], words(cells.names[position])
    every = as_numbers(cells, position).values  # type: ignore[union-attr]
    if len(every) > 1 and (every == every[0]).all():
        return "the same in every row"
    values, rows = every[np.isfinite(every)], rows[np.isfinite(every)]
    if column.dtype.kind == "M" or _DATE_WORDS.intersection(name[:1] + name[-1:]):
        return DATES
    if len(values) < 2:
        return ""
    are_whole, steps = not np.any(values % 1), np.diff(values)
    is_ordered = len(values) >= _ROWS_TO_SHOW_ORDER and _runs_one_way(values, steps)
    if is_ordered and (_CLOCK_WORDS.intersection(name) or _look_like_clock_times(values)):
        return DATES
    if not are_whole:
        return ""
    if _look_like_calendar_dates(values):
        return DATES
    count, n_distinct = len(values), len(np.unique(values))
    is_key = is_unnamed and position == 0 and n_distinct >= 0.8 * count
    if (
        _ID_WORDS.intersection(name[:1] + name[-1:])
        or _names_things(name, n_distinct)
        or (_is_serial(name) and n_distinct >= 0.9 * count)
        or (is_key and (cells.has_header or _dwarfs_the_rest(values, cells)))
        or _is_zero_padded(column)
    ):
        return IDS
    if n_distinct < 0.9 * count or count < 4:
        return ""
    starts_like_a_count = values.min() <= 1
    # No value tells a setting that was stepped by one from a count, but a name may.
    if _MEASURE_WORDS.intersection(name) and not (starts_like_a_count and np.all(abs(steps) == 1)):
        return ""
    span = np.ptp(values) + 1
    counts_rows = np.mean(np.abs(steps) == np.diff(rows)) > 0.85 and count >= 5
    fills_range = span == count == n_distinct and (position == 0 or count >= 10)
    is_shuffled = count >= 30 and span <= 2 * (rows[-1] + 1) and n_distinct == count
    # An experimenter steps a setting evenly, where a serial number skips at random.
    is_setting = np.ptp(steps) == 0 and not starts_like_a_count and values.max() < 1000
    rises = is_ordered and not is_setting and _look_like_serial_numbers(np.sort(values))
    return ROW_NUMBERS if counts_rows or fills_range or is_shuffled or rises else ""


def _look_like_serial_numbers(values: np.ndarray) -> bool:
    """Whether sorted whole numbers are a counter's, with skips, and not sorted measurements."""
    steps = np.diff(values)
    step, low, span = np.median(steps), values[0], values[-1] - values[0]
    if (step == 1 and steps.all()) or np.ptp(steps) == 0:
        return True
    if not np.any(values % 10):  # they were rounded
        return False
    # A counter covers its range evenly, so the middle half of its values takes half of the range.
    # Measurements crowd there and thin out towards their ends.
    middle = np.ptp(np.quantile(values, [0.25, 0.75])) / span
    is_even = middle > min(0.5 - len(values) ** -0.5, 0.4)
    # It also starts near 0 or a power of ten, or has more digits than a measurement needs.
    start = 10 ** np.floor(np.log10(low)) if low >= 1000 else 0
    has_just_started = 0 <= low - start <= _SKIPS_AT_THE_START * step
    # Amounts start near 0 too, but most of them stay in the lower part of their range.
    is_skewed = (np.median(values) - low) / span < 0.5 - 1.25 * len(values) ** -0.5
    is_long = low >= 10_000 or (low >= 1000 and span < low / 4)
    return bool(low >= 1_000_000 or (is_even and (is_long or (has_just_started and not is_skewed))))


def _runs_one_way(values: np.ndarray, steps: np.ndarray) -> bool:
    """Whether the values rise throughout or fall throughout, but for a few strays."""
    n_up, n_down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if min(n_up, n_down) > 0.05 * len(steps) or n_up + n_down < 2:
        return False
    rising = values if n_up > n_down else -values
    # Values that start again, as the days of each month do, also seldom step down.
    places = np.argsort(rising, kind="stable")
    return bool(np.median(np.abs(places - np.arange(len(places)))) < 0.05 * len(places))


def _look_like_clock_times(values: np.ndarray) -> bool:
    """Whether all could be dates of these decades, as Unix or a spreadsheet counts them."""
    low, high = values.min(), values.max()
    is_unix = any(9e8 * unit < low and high < 2.3e9 * unit for unit in (1, 1e3, 1e6, 1e9))
    return is_unix or (low > 36_000 and high < 52_000 and high - low < 4000)


def _look_like_calendar_dates(values: np.ndarray) -> bool:
    """Whether all read as 20240131, perhaps with the time of day after it."""
    if values.min() < 19_000_000:
        return False
    days = values // 10 ** (np.log10(values).astype(int) - 7)
    year, month, day = days // 10_000, days // 100 % 100, days % 100
    is_date = (year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12) & (day <= 31)
    return bool(is_date.all()) and len(values) > 3


def _is_serial(name: list[str]) -> bool:
    return name == ["index", "level"] or (bool(name) and _SERIAL_WORDS.issuperset(name))


def _names_things(name: list[str], n_distinct: int) -> bool:
    """Whether a column such as `Patient no` tells who was measured, perhaps several times."""
    return n_distinct > 2 and _is_serial(name) and not _THING_WORDS.isdisjoint(name)


def _is_zero_padded(column: np.ndarray) -> bool:
    cells = column[:50].tolist() if column.dtype == object else []
    is_code = all(cell.isdecimal() for cell in cells) and len(set(cells)) > 0.9 * len(cells) > 3
    return is_code and any(len(cell) > 2 and cell[0] == "0" for cell in cells)


def _dwarfs_the_rest(values: np.ndarray, cells: Cells) -> bool:
    """Whether the first column's numbers are far larger than any measurement."""
    others = filter(None, (as_numbers(cells, at) for at in range(1, len(cells.names))))
    largest = max((np.nanmax(np.abs(other.values), initial=0) for other in others), default=np.inf)
    return bool(np.median(values) > max(10_000, 100 * largest))


def _why_not_text(column: np.ndarray, name: list[str]) -> str:
    texts = distinct(column)[1]
    filled = [text.strip() for text in texts[:100] if not is_missing(text)]
    if _ID_WORDS.intersection(name[:1] + name[-1:]):
        return IDS
    # The name of a file may start with a date.
    dates = [text for text in filled if _DATE.fullmatch(text) and not has_file_ending(text)]
    if 2 * len(dates) > len(filled):
        return DATES
    return "the same in every row" if len(texts) == 1 < len(column) else ""


def why_not_categories(column: np.ndarray, name: str) -> str:
    """Why a file's column of text is not categories, or "". It may still be of another kind."""
    codes, texts = distinct(column)
    counts: Counter[str] = Counter()
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=True):
        counts[category_key(text)] += count
    del counts[""]
    filled, n_distinct = counts.total(), len(counts)
    common = [text for text, _ in counts.most_common(100)]
    is_numbered = all(re.search(r"\d", text) for text in common)
    is_prose = bool(common) and np.median([len(text.split()) for text in common]) >= 3
    is_varied = (n_distinct >= 0.9 * filled and filled > 3) or (
        n_distinct >= filled / 2 and n_distinct > 20
    )
    if NOTE_WORDS.intersection(words(name)) or (is_prose and (is_varied or n_distinct > 50)):
        return "free text"
    if is_varied or (is_numbered and _names_things(words(name), n_distinct)):
        return "ids or names"
    return f"more than {limits.CATEGORIES:,} categories" if n_distinct > limits.CATEGORIES else ""


def never_repeats(column: np.ndarray) -> bool:
    """Whether a column of text has many values that hardly repeat, so that none is a category."""
    if column.dtype != object or len(column) <= 20 or not isinstance(column[0], str):
        return False
    filled = [cell for cell in column.tolist() if isinstance(cell, str) and cell]
    return len(set(filled)) > max(20, 0.9 * len(filled))
