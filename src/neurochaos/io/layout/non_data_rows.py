"""Tell specimens from the notes and the summary rows that people put among them.

A note has only its first cell filled, and that is unlike the others in its column. So a lone
`Adelie` among species, or `S13` among ids, is a row with gaps.

A summary row has a name such as `Total` or `Mean` where a number or an id belongs, or one with a
count, such as `Ave of 12`. At the end of a table of up to 500 rows, arithmetic finds totals, means
and deviations under any name, or none.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, islice, takewhile
from statistics import median

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.numbers import is_number, read_number
from neurochaos.data.spelling import has_file_ending, is_missing
from neurochaos.io.layout.header import numeric_columns
from neurochaos.io.layout.instruments import first_names

_TOTAL = r"(?:grand |sub)?totals?|sums?|summe|gesamt"
_CENTRE = r"means?|averages?|ave|avg|median|mittelwert|moyenne|promedio"
_DETAIL = (
    r"s\.?d|sdev|st(?:d|andard)?\.? ?(?:dev|deviation|err|error)|std|sem?|%? ?(?:rsd|cv)"
    r"|min|minimum|max|maximum|range|variance|count|n"
)
_STATISTIC = re.compile(
    rf"(?:(?P<total>{_TOTAL})|(?P<centre>{_CENTRE})|{_DETAIL})\.?(?: ?\(?%\)?)?"
    r"(?P<count> of \d+| ?\(n ?= ?\d+\))?:? *",
    re.IGNORECASE,
)
_STATISTIC_LINE = re.compile(rf"\n(?=[a-z%]){_STATISTIC.pattern}\n", re.IGNORECASE)
NAMING_COLUMNS = 3  # a summary row is named in one of the first few columns, or in place of a code
_EXAMINED_COLUMNS = 40
_CODE = re.compile(r"[^\W\d]+[-_ ]?\d+")
_REMARK = re.compile(r"# |[^\W\d]+: ")
_CLOSING_ROWS = 8  # how far from the end a summary row with no known name is looked for


class NonDataRows:
    """Judges a row by how it differs from the first rows of its table."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        opening = list(islice(takewhile(any, dropwhile(lambda row: not any(row), rows)), 50))
        self._numeric = numeric_columns(opening)
        self._first_names = first_names(opening)
        self._usual_filling = median([*map(_filling, opening)] or [0])
        rows = [row for row in rows if any(map(str.strip, row))]
        full = [row for row in rows if any(row[1:]) and not self._is_sparse(row)] or rows
        columns = [
            [row[i] for row in full if i < len(row) and row[i].strip()]
            for i in range(_EXAMINED_COLUMNS)
        ]
        self._code_columns = [i for i, cells in enumerate(columns) if _are_codes(cells)]
        columns = columns[:NAMING_COLUMNS]
        self._holds_numbers = [2 * sum(map(is_number, cells)) > len(cells) for cells in columns]
        self._holds_ids = [len(set(cells)) >= max(0.8 * len(full), 8) for cells in columns]
        self._shapes = Counter(map(_shape, columns[0]))
        lengths = [len(cell.split()) for cell in columns[0]] or [0]
        holds_names = not self._holds_numbers[0] and 2 * len(self._shapes) > len(columns[0])
        self._longest_name = 2 * max(lengths) if holds_names else 0
        # If most rows have nothing but a first cell, that is the data, and the rest are labels.
        are_mostly_lone = not self._holds_numbers[0] and 2 * len(full) < len(rows)
        self._holds_prose = are_mostly_lone or (holds_names and median(lengths) >= 3)
        self._holds_paths = 2 * sum(map(has_file_ending, columns[0])) > len(columns[0])

    def is_note(self, cell: str) -> bool:
        """Whether a first cell with nothing beside it is unlike the others of its column."""
        if self._holds_prose or is_number(cell) or is_missing(cell):
            return False
        if self._holds_paths and has_file_ending(cell):
            return False
        return _shape(cell) not in self._shapes and len(cell.split()) > self._longest_name

    def is_footer(self, row: Sequence[str]) -> bool:
        """Whether a row below an empty one is a setting or a title, and no specimen."""
        if 2 * len(row) < self._usual_filling:
            return True
        if not self._is_sparse(row) or is_number(row[0]) or _shape(row[0]) in self._shapes:
            return False
        return self.is_note(row[0]) or not any(map(is_number, self._in_numeric_columns(row)))

    def is_heading(self, row: Sequence[str]) -> bool:
        """Whether a row has different words where the table has numbers."""
        cells = self._in_numeric_columns(row)
        are_words = not any(is_number(cell) or cell[0] in "<>" for cell in cells)
        return are_words and len(set(cells)) == len(cells) > 1

    def starts_again(self, row: Sequence[str]) -> bool:
        """Whether a row names the specimen with which the table began."""
        names = self._first_names.items()
        return bool(names) and all(list(row[i : i + 1]) == [name] for i, name in names)

    def _in_numeric_columns(self, row: Sequence[str]) -> list[str]:
        return [row[i] for i in self._numeric if i < len(row) and not is_missing(row[i])]

    def _is_sparse(self, row: Sequence[str]) -> bool:
        return 2 * _filling(row) < self._usual_filling

    def is_remark(self, cell: str) -> bool:
        """Whether a first cell starts as a comment or a credit does."""
        return not self._holds_prose and _REMARK.match(cell) is not None

    def summaries(self, cells: np.ndarray, is_last: bool, is_whole: bool) -> list[int]:
        """The rows that hold totals, means and the like. The flags tell the block's place."""
        names: dict[int, tuple[int, re.Match[str]]] = {}
        for column in sorted({*range(NAMING_COLUMNS), *self._code_columns}, reverse=True):
            if column < cells.shape[1] and names_a_statistic(texts := cells[:, column].tolist()):
                matches = enumerate(map(_STATISTIC.fullmatch, texts))
                names |= {row: (column, match) for row, match in matches if match}
        is_small = is_whole and len(cells) <= limits.HEAD_ROWS
        closing = range(len(cells))[-_CLOSING_ROWS:] if is_small else range(0)
        found: set[int] = set()
        for row in sorted({*names, *closing}):
            first = cells[row, 0]
            is_new = not is_number(first) and self._shapes[_shape(first)] <= 1
            is_odd = is_new and (cells[:row, 0] == first).sum() <= 1
            if row in names:
                column, name = names[row]
                ends_table = is_last and row == len(cells) - 1
                if row - 1 in found or self._is_named_summary(cells, row, column, name, ends_table):
                    found.add(row)
                is_odd = (cells[:, column] == name[0]).sum() == 1
            if is_odd and row in closing and row not in found:
                specimens = cells[[above for above in range(row) if above not in found]]
                matching = _share_summed_up(cells[row], specimens, row - 1 in found)
                if matching >= (2 / 3 if row in names else 1):  # it may have a row number too
                    found.add(row)
        return sorted(found)

    def _is_named_summary(
        self, cells: np.ndarray, row: int, column: int, name: re.Match[str], ends_table: bool
    ) -> bool:
        """`average` may be a label, `SD` an id, and `total` either, unless it comes last."""
        is_main = bool(name["total"] or name["centre"])
        if name["count"] or (is_main and column in self._code_columns):
            return True
        if column >= NAMING_COLUMNS or any(cells[row, :column]):
            return False
        if name["total"] and ends_table and (cells[:, column] == name[0]).sum() == 1:
            return True
        return self._holds_numbers[column] or (self._holds_ids[column] and is_main)


def names_a_statistic(cells: list[str]) -> bool:
    """Whether any cell is a word such as `Mean`. One search is quicker than one for each cell."""
    return _STATISTIC_LINE.search("\n".join(["", *cells, ""])) is not None


def _are_codes(cells: list[str]) -> bool:
    """Whether most cells are different codes, such as the wells `A1` and `B12`."""
    codes = {cell for cell in cells if _CODE.fullmatch(cell)}
    return len(codes) >= max(0.6 * len(cells), 8)


def _filling(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _shape(cell: str) -> str:
    """What the ids `S7` and `S12` share."""
    return re.sub(r"\d+", "0", cell.strip())


def _share_summed_up(row: np.ndarray, specimens: np.ndarray, follows_summary: bool) -> float:
    """The share of a row's numbers that are the same statistic of the numbers above them."""
    matches = []
    for column in [i for i, cell in enumerate(row[:_EXAMINED_COLUMNS]) if is_number(cell)][:12]:
        mark = "," if re.search(r",\d*$", row[column]) else "."
        above = np.array([read_number(cell, mark) for cell in specimens[:, column]])
        above = above[np.abs(above) < 1e100]
        if len(above) < 4 or not above.std():
            continue
        rounding = 0.51 * 10.0 ** -min(len(row[column].partition(mark)[2]), 8)
        statistics = [above.sum()]
        # A specimen matches a coarsely rounded mean by chance.
        statistics.append(above.mean() if rounding < above.std() / 10 else np.nan)
        if follows_summary:
            statistics += [above.mean(), above.std(), above.std(ddof=1), np.median(above)]
            statistics += [above.min(), above.max()]
        matches.append(np.abs(np.array(statistics) - read_number(row[column], mark)) <= rounding)
    return float(np.mean(matches, axis=0).max()) if len(matches) > 1 else 0.0
