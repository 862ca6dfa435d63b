"""Find the header and the data among titles, notes, units and totals.

Titles and settings stand above the header, or below an empty row with few cells filled. Units and
questions stand just below the header, with words where the table has numbers. Another table starts
with a header of its own, after an empty row or a title.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos.data.numbers import is_number, read_number
from neurochaos.data.spelling import is_missing, words

Row = Sequence[str]

LABEL_WORDS = frozenset(
    words("category class classe classes clase diagnosis klasse label labels outcome species")
    + words("target")
)
_EDGE = 40  # columns looked at, from each side of a wide table
_HEADING_ROWS = 10  # names, questions, units and the like, one below the other
_ORANGE_TYPES = frozenset(words("c continuous d discrete s string t text time"))
_ORANGE_FLAGS = frozenset(words("c class i ignore m meta w weight"))


@dataclass(frozen=True)
class Layout:
    """Where a table stands among the first rows of a file."""

    header: int | None  # position of the row of names
    start: int  # position of the first row that may be data
    cells: list[str]  # one name, perhaps empty, for each column
    shift: int = 0  # 1 if the header lacks a cell above row names (R), -1 if it starts with `#`
    categorical: Collection[int] = ()  # columns that a row of types declares to be categories
    unused: Collection[int] = ()  # columns that a row of flags sets aside
    label: int | None = None  # the column that a row of flags declares to be the class


def find_layout(rows: Sequence[Row], line: int | None = None) -> Layout:
    """Lay out a file's first rows. `line` is the header's number, or 0 for none, if it is known."""
    if line is None and (declared := _orange_layout(rows) or _qualtrics_layout(rows)):
        return declared
    header = line - 1 if line else None
    if line:  # what stands above the header, or below the next empty row, may be another table
        end = next((i for i in range(line + 2, len(rows)) if not any(rows[i])), len(rows))
        rows = [[]] * (line - 1) + list(rows[line - 1 : end])
    filled, typical = _filling(rows)
    full = full_rows(rows)
    body = [rows[position] for position in full]
    numeric = numeric_columns(body[len(body) // 4 + 1 :])
    if line is None:
        no_corner = np.array([not any(row[:1]) for row in rows])  # as above row names
        header = _find_header(rows, full, filled + no_corner >= typical, numeric)
    if header is None:
        start = next(i for i, row in enumerate(rows) if i == full[0] or _is_data(row, numeric))
        return Layout(None, start, [""] * _usual_width(body))

    start = header + 1
    while start < min(len(rows) - 1, header + _HEADING_ROWS) and _is_units(rows[start], numeric):
        start += 1
    names = list(rows[header])
    below = [rows[position] for position in full if position >= start]
    if names[0] == "#" and len(names) > max(map(len, below), default=len(names)):
        return Layout(header, start, names[1:], -1)
    has_row_names = (
        all(len(row) == len(names) + 1 for row in below)
        and any(row[-1].strip() for row in below)
        and not {"id", "name", "sample"}.intersection(words(names[0]))  # they have their name
        and len({row[0] for row in below}) == len(below) > 1
        and all(row[0].isdecimal() or not is_number(row[0]) for row in below)
    )
    return Layout(header, start, ["", *names], 1) if has_row_names else Layout(header, start, names)


def full_rows(rows: Sequence[Row]) -> list[int]:
    """The positions of the rows with more than half as many cells filled as is typical."""
    filled, typical = _filling(rows)
    return np.flatnonzero(2 * filled > typical).tolist()


def _filling(rows: Sequence[Row]) -> tuple[np.ndarray, int]:
    filled = np.array([sum(map(bool, map(str.strip, row))) for row in rows])
    # The median by cells, not by rows: a long preamble has many rows but few cells.
    ranked = np.sort(filled)
    return filled, int(ranked[np.searchsorted(ranked.cumsum(), ranked.sum() / 2)])


def _orange_layout(rows: Sequence[Row]) -> Layout | None:
    """Orange writes a row of names, one of types, and one of flags."""
    if len(rows) < 4 or not len(rows[0]) >= len(rows[1]) > 1:
        return None
    types, flags = [cell.strip() for cell in rows[1]], [cell.split() for cell in rows[2]]
    is_typed = all(cell in _ORANGE_TYPES or " " in cell for cell in filter(None, types))
    is_flagged = all(flag in _ORANGE_FLAGS or "=" in flag for cell in flags for flag in cell)
    is_marked = any("class" in cell for cell in flags) or set(types) <= _ORANGE_TYPES
    if not (is_typed and is_flagged and is_marked) or rows[1] in rows[3:]:
        return None
    categorical = {i for i, cell in enumerate(types) if cell in ("d", "discrete") or " " in cell}
    unused = {
        i for i, cell in enumerate(flags) if _ORANGE_FLAGS.intersection(cell) - {"c", "class"}
    }
    classes = [i for i, cell in enumerate(flags) if {"c", "class"}.intersection(cell)]
    label = classes[0] if len(classes) == 1 else None
    return Layout(0, 3, list(rows[0]), 0, categorical, unused, label)


def _qualtrics_layout(rows: Sequence[Row]) -> Layout | None:
    """Qualtrics writes a row of names, one of questions, and one of ids."""
    has_ids = len(rows) > 2 and "ImportId" in "".join(rows[2][:1])
    return Layout(0, 3, list(rows[0])) if has_ids else None


def _usual_width(body: Sequence[Row]) -> int:
    """The width of a table without a header: its longest row, unless doubled tabs made it so."""
    gapless = [len(row) for row in body if all(row)]
    return max([*gapless, int(np.median([len(row) for row in body]))])


def numeric_columns(body: Sequence[Row]) -> list[int]:
    """The columns, near either side of the table, in which most of the last rows have numbers."""
    width = max(map(len, body), default=0)
    numeric = []
    for column in sorted({*range(min(width, _EDGE)), *range(max(width - _EDGE, 0), width)}):
        cells = [row[column] for row in body[-50:] if column < len(row)]
        cells = [cell for cell in cells if not is_missing(cell)]
        if 2 * sum(map(is_number, cells)) > len(cells):
            numeric.append(column)
    return numeric


def _count(row: Row, numeric: list[int]) -> tuple[int, int]:
    """How many numbers, and how many words, the row has where numbers belong."""
    cells = [row[i] for i in numeric if i < len(row) and not is_missing(row[i])]
    numbers = sum(map(is_number, cells))
    return numbers, len(cells) - numbers


def _is_data(row: Row, numeric: list[int]) -> bool:
    numbers, texts = _count(row, numeric)
    return numbers > max(texts, 1)


def _find_header(
    rows: Sequence[Row], full: list[int], complete: np.ndarray, numeric: list[int]
) -> int | None:
    """The fullest row of words above the first complete row of data."""
    body, candidates = [rows[position] for position in full], []
    if not numeric and (below_titles := _names_below_titles(body)) is not None:
        return full[below_titles]
    for number, (position, row) in enumerate(zip(full, body, strict=True)):
        numbers, texts = _count(row, numeric)
        if not numeric or texts >= max(numbers, 1):
            candidates.append(position)
            if complete[position] and not numeric:
                break
        elif numbers and complete[position]:
            if _names_with_numbers(row, body[number + 1 :], numeric):
                return position
            break

    width = max(map(len, body[len(body) // 2 :]))

    def rank(position: int) -> tuple[int, ...]:
        row = rows[position]
        numbers, texts = _count(row, numeric)
        misfit = max(abs(len(row) - width) - 1, 0)
        # A few repeats are slips, but many are the names of groups of columns.
        cells = list(filter(None, row))
        n_names = min(len(cells) if len(set(cells)) > 0.75 * len(cells) else len(set(cells)), width)
        adjoins = position + 1 in full  # a preamble often ends in an empty line
        is_comment = row[0].startswith("#")
        return texts > numbers, -misfit, n_names, len(row) == width, adjoins, not is_comment

    headers = (position for position in candidates if not _is_like_the_rest(rows[position], body))
    return max(headers, key=rank, default=None)


def _names_below_titles(body: Sequence[Row]) -> int | None:
    """In a table of words, the row of names that follows rows of one cell.

    Where most rows have a text and no label, a title is as full as they are.
    """
    top = [list(filter(str.strip, row)) for row in body[: _HEADING_ROWS + 1]]
    position = next((i for i, cells in enumerate(top) if len(cells) > 1), 0)
    if not position or position == len(body) - 1:
        return None
    names = body[position]
    pairs = (pair for row in body if row != names for pair in zip(row, names, strict=False))
    comes_again = any(cell == name != "" for cell, name in pairs)
    lengths = [len(row[0]) for row in body[position + 1 :]]
    is_named = LABEL_WORDS.intersection(words(" ".join(names[1:])))
    is_short = 2 * len(names[0]) < np.median(lengths) and len(names[0].split()) <= 2
    return position if not comes_again and (is_named or is_short) else None


def _is_like_the_rest(row: Row, body: Sequence[Row]) -> bool:
    """Whether most of the row's cells turn up again in their columns, or are sentences."""
    others = [other for other in body if other != row]
    cells = [(i, cell) for i, cell in enumerate(row[:_EDGE]) if cell]
    # A survey ticks an option by repeating the name of its column, and leaves the rest blank.
    options = [c for i, c in cells if {"".join(other[i : i + 1]) for other in others} == {c, ""}]
    if len(set(options)) == len(options) > 1:
        cells = [(i, cell) for i, cell in cells if cell not in options]
    again = sum(any(i < len(other) and other[i] == cell for other in others) for i, cell in cells)
    # A survey's header has sentences too, but more of them, or questions.
    sentences = sum(len(cell.split()) > 4 and "?" not in cell for _, cell in cells)
    return 2 * again > len(cells) or (sentences == 1 and again == len(cells) - 1 < 2)


@np.errstate(over="ignore", invalid="ignore")
def _names_with_numbers(row: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    """Whether a row of numbers is a header of wavelengths, years or the like."""
    texts = [(i, cell) for i, cell in enumerate(row) if cell.strip() and not is_number(cell)]
    if not below or any(other[i : i + 1] == [cell] for i, cell in texts[:_EDGE] for other in below):
        return False
    for _, cell in texts:
        is_name = cell.strip().casefold() in LABEL_WORDS or words(cell)[-1:] == ["id"]
        if is_name and not re.search(r"\d", cell):
            return True

    columns = [i for i in numeric if i < len(row) and is_number(row[i])]
    values = np.array(
        [[read_number("".join(r[i : i + 1])) for i in columns] for r in [row, *below[:30]]]
    )
    top, rest = values[0], np.ma.masked_invalid(values[1:])
    if not is_axis(top):
        return False
    low, high = rest.min(axis=0), rest.max(axis=0)
    is_far = np.ma.filled((top < low - 2 * (high - low)) | (top > high + 2 * (high - low)), False)
    steps = np.diff(top)
    is_even = (np.ptp(steps) == 0 and len(top) >= 4) or len(top) >= 10
    counts_from_zero = top[0] == 0 and (steps == 1).all() and np.any(rest % 1)
    stands_out = len(below) >= 5 and is_far.mean() > 0.7
    return bool(stands_out or counts_from_zero or (is_even and not is_axis(values[1])))


def is_axis(values: np.ndarray) -> bool:
    """Whether the values rise or fall throughout, as wavelengths or years do."""
    if len(values) < 2 or not np.isfinite(values).all():
        return False
    return bool((np.diff(values) > 0).all() or (np.diff(values) < 0).all())


def _is_units(row: Row, numeric: list[int]) -> bool:
    """Whether a row just below the header gives units, or a second line of names."""
    cells = [row[i].strip() for i in numeric if i < len(row)]
    # Dashes stand for no unit, or rule off the header; `<LOD` is a reading.
    units = sum(cell[:1] == "-" or not (is_missing(cell) or cell[0] in "<>") for cell in cells)
    return 2 * units >= max(len(numeric), 3) and not any(map(is_number, cells))
