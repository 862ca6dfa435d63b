"""CSV and its relatives. A row goes back as the very characters that it came as."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import pairwise, repeat
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.numbers import is_number, shown_mark
from neurochaos.data.spelling import defuse
from neurochaos.io.formats.text_file import TextFile, split_end
from neurochaos.io.layout.grid import DATA, HEADER, Changes, GridTable, Records
from neurochaos.io.layout.header import numeric_columns
from neurochaos.io.plain_lines import PlainLines
from neurochaos.io.table import Added, Block, Hints, spell

_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces"}
_DECLARED_SEPARATOR = re.compile(r"sep=([^\w\"])[\r\n]+")  # a first line that Excel obeys
_OPTIONS = re.compile(r"\d+(,\d\d?){2,}")  # such as 1,2,3, which shows that 1,2 is no number
_JUDGED_COLUMNS = 200


class TextTable(GridTable):
    """Cells between commas, tabs, semicolons, bars or runs of spaces."""

    kind = "text"

    def __init__(self, path: Path, hints: Hints, file: TextFile | None = None) -> None:
        super().__init__(path, hints)
        self.file = file or TextFile(path, hints.encoding)
        self.notes += self.file.notes
        start = self.file.start(hints.header or 0)
        declared = _DECLARED_SEPARATOR.fullmatch("".join(start[:1]))
        self.separator = hints.separator or (declared[1] if declared else _find_separator(start))
        self.default_mark = "," if self.separator == ";" else None
        self.newline = next((end for line in start if (end := split_end(line)[1])), "\n")
        records, unfinished = self._parse(start, 1, 0, 0)
        if unfinished and not records.rows:
            raise self._open_quote(1)
        self.lay_out([[], *records.rows[1:]] if declared else records.rows, hints.header)
        between = _SEPARATORS.get(self.separator, repr(self.separator))
        self.description = f"text separated by {between}" if len(self.names) > 1 else "text"
        if not self.has_header:
            self.description += ", no header"

    def is_plainly_a_table(self) -> bool:
        """Whether the first rows are equally wide, and are more than lines of words."""
        head = self.head
        is_even = np.bincount(head.widths).max() >= 0.8 * len(head)
        has_cells = len(self.names) > 1 and self.separator != " "
        rows = np.transpose(head.take(np.arange(min(len(head), 50))).columns).tolist()
        return bool(is_even and (has_cells or numeric_columns(rows)))

    def records(self) -> Iterator[Records]:
        width, line, seen = len(self.names), 1, 0
        unfinished: list[str] = []
        for lines, done in self.file.batches(limits.block_rows(width)):
            lines = unfinished + lines
            is_body = seen > self.layout.start
            plain = PlainLines.of(lines, self.separator, width) if is_body else None
            if plain is not None and self.is_all_data(plain):
                records = Records([], seen + 1 + np.arange(len(lines)), lines, done, plain)
                unfinished = []
            else:
                records, unfinished = self._parse(lines, line, seen, done)
            line, seen = line + len(lines) - len(unfinished), seen + len(records.raw)
            if records.raw:
                yield records
        if unfinished:
            raise self._open_quote(line)

    def _parse(
        self, lines: list[str], first: int, seen: int, done: float
    ) -> tuple[Records, list[str]]:
        """The whole rows in these lines, and the lines of a last row whose quote is still open.

        `first` is the number of the first line, and `seen` rows came before it.
        """
        reader = _reader([*lines, "end"], self.separator)  # an open quote will swallow the end
        rows, starts = [], [0]
        try:
            for row in reader:
                rows.append(row)
                starts.append(reader.line_num)
        except csv.Error as error:
            raise ValueError(
                f"Line {first + starts[-1]} of {self.path} has a cell of more than "
                f"{csv.field_size_limit():,} characters, which is the limit: look for a "
                "quote that is never closed."
            ) from error
        del rows[-1], starts[-1]
        raw = lines[: starts[-1]]
        if len(raw) > len(rows):
            raw = ["".join(lines[start:end]) for start, end in pairwise(starts)]
            for row, (start, end) in zip(rows, pairwise(starts), strict=True):
                if end - start > 1 and self._swallows_rows(lines[start:end], row):
                    raise self._open_quote(first + start)
        return Records(rows, seen + 1 + np.arange(len(rows)), raw, done), lines[starts[-1] :]

    def _swallows_rows(self, lines: list[str], row: list[str]) -> bool:
        """Whether a row that spans lines is really several, joined by a stray quote."""
        try:
            next(_reader(lines, self.separator, strict=True))
        except csv.Error:
            return True
        cut = [line.rstrip("\r\n").split(self.separator) for line in lines]
        patterns = {tuple(map(is_number, cells)) for cells in cut}
        return len(patterns) == 1 and len(cut[0]) == len(row) > 3 and any(patterns.pop())

    def _open_quote(self, line: int) -> ValueError:
        return ValueError(
            f"Line {line} of {self.path} opens a quote that runs on past the end of its row: "
            "close it or remove it."
        )

    def fit_row(self, row: list[str], line: int) -> list[str]:
        if self._is_aligned(row):
            return [cell for cell in row if cell]
        return super().fit_row(row, line)

    def _is_aligned(self, row: list[str]) -> bool:
        """Whether the row is too long only because tabs were doubled to line it up."""
        return self.separator == "\t" and len(row) > len(self.names) == len(row) - row.count("")

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.file.write(target, self._texts(answers, set(drop)))

    def _texts(self, answers: Iterable[tuple[Block, Added]], drop: set[int]) -> Iterator[str]:
        separator, width = self.separator, len(self.names)
        needs_header = not self.has_header

        def cell(value: Any) -> str:
            return separator + self._cell(value)

        for block, added in answers:
            records, roles = block.source
            cells = [spell(column, cell, cell("")) for column in added.values()]
            names = "".join(map(cell, added))
            tails = np.array([cell("") * len(added), names], object)[(roles == HEADER).astype(int)]
            tails[roles == DATA] = reduce(np.add, cells) if cells else ""
            bodies = list(map(str.rstrip, records.raw, repeat("\r\n")))
            ends = map(str.removeprefix, records.raw, bodies)
            texts = list(map("".join, zip(bodies, tails.tolist(), ends, strict=True)))
            rows = records.rows or [self.names] * len(roles)  # plain lines have the table's width
            edits = block.edits_by_record(roles == DATA)
            uneven = [i for i, row in enumerate(records.rows) if len(row) != width]
            for i in range(len(rows)) if drop else {*uneven, *edits}:
                changed = edits.get(i, {})
                texts[i] = self._rebuild(records.raw[i], rows[i], roles[i], tails[i], drop, changed)
            if needs_header and len(block):  # or nothing would say what our columns are
                kept = [name for i, name in enumerate(self.names) if i not in drop]
                header = separator.join(kept) + names + self.newline
                texts.insert(roles.tolist().index(DATA), header)
                needs_header = False
            yield "".join(texts)

    def _rebuild(
        self, raw: str, row: list[str], role: int, tail: str, drop: set[int], edits: dict[int, str]
    ) -> str:
        """A row that is short or long, or has cells to lose or change, with the new ones added."""
        shift = self.layout.shift if role == HEADER else 0
        width = len(self.names) - shift
        if role not in (DATA, HEADER) and len(row) != width:
            return raw
        body, end = split_end(raw)
        fields = _raw_fields(body, self.separator)
        if self._is_aligned(row):
            # Beside an empty cell of ours, a doubled tab could not be told from another.
            if not drop and not edits and "" not in tail.split("\t")[1:]:
                return body + tail + end
            fields = [field for field, cell in zip(fields, row, strict=True) if cell]
        fields = self._changed(fields, width, edits)
        kept = [field for i, field in enumerate(fields[:width], shift) if i not in drop]
        return self.separator.join([self.separator.join(kept) + tail, *fields[width:]]) + end

    def _changed(self, fields: list[str], width: int, values: dict[int, Any]) -> list[str]:
        """At least `width` cells, with these values in their places."""
        fields = fields + [self._cell("")] * (width - len(fields))
        for column, value in values.items():
            fields[column] = self._cell("" if value is None else value)
        return fields

    def _cell(self, value: Any) -> str:
        return write_cell(value, self.separator, self._uses_decimal_comma)

    @cached_property
    def _uses_decimal_comma(self) -> bool:
        """Whether more columns of numbers show a comma than a point."""
        if self.hints.decimal:
            return self.hints.decimal == ","
        shown: Counter[str | None] = Counter()
        for position, mark in enumerate(self.marks[:_JUDGED_COLUMNS]):
            cells = self.head.columns[position].tolist()
            if mark in map(shown_mark, cells) and not any(map(_OPTIONS.fullmatch, cells)):
                shown[mark] += 1
        if shown[","] == shown["."]:
            return self.default_mark == ","
        return shown[","] > shown["."]

    def patch(self, target: Path | None, changes: Changes) -> None:
        lines = [raw for records in self.held for raw in records.raw]
        if max(changes, default=0) >= len(lines):
            lines[-1] = split_end(lines[-1])[0] + (split_end(lines[-1])[1] or self.newline)
            lines += [self.newline] * (max(changes) + 1 - len(lines))
        for row, values in changes.items():
            body, end = split_end(lines[row])
            fields = _raw_fields(body, self.separator) if body else []
            width = max(values) + 1 if body else max(len(self.names), max(values) + 1)
            lines[row] = self.separator.join(self._changed(fields, width, values)) + end
        self.file.write(target, lines)


def csv_line(cells: Iterable[Any]) -> str:
    """A row of a new CSV file, with its line end. None is an empty cell."""
    return ",".join("" if cell is None else write_cell(cell) for cell in cells) + "\n"


def write_cell(value: Any, separator: str = ",", comma: bool = False) -> str:
    """A value of ours as a CSV cell. `comma` asks for a decimal comma."""
    if isinstance(value, str):  # a spreadsheet may split on another separator than ours
        text, special = defuse(value), '",;\t\r\n' + separator
    else:
        text, special = str(value).lower().replace(".", "," if comma else "."), separator
    if any(character in text for character in special) or (not text and separator == " "):
        return '"' + text.replace('"', '""') + '"'
    return text


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _find_separator(lines: Sequence[str]) -> str:
    return max(_SEPARATORS, key=partial(_fitness, lines))


def _fitness(lines: Sequence[str], separator: str) -> float:
    """How well a separator cuts the lines into equally many cells that look whole."""
    try:
        rows = [row for row in _reader(lines, separator) if any(row)][-30:]
    except csv.Error:
        return -1
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    cells = [cell for row in rows for cell in row[:30] if cell]
    numbers = [is_number(cell) and len(row) > 1 for row in rows for cell in row[:30] if cell]
    # Sentences have commas and spaces too, but never the same number on most lines.
    is_ragged = max(widths.values()) < 0.8 * len(rows) and np.mean(numbers) < 0.25
    if is_ragged and separator != "\t" and _cuts_sentences(lines, separator):
        return -1
    # Names may all have two words. Their header then has no word for each.
    header = next(filter(str.strip, lines))
    if separator == " " and np.mean(numbers) < 0.25 and len(header.split()) != mode(map(len, rows)):
        return -1
    uncut = [not is_number(cell) and re.search(r"[,;\t|]", cell) is not None for cell in cells]
    agreement = (widths.total() + max(widths.values())) / (2 * len(rows))
    return float(agreement + np.mean(numbers) - np.mean(uncut) / 2) - 0.3 * (separator == " ")


def _cuts_sentences(lines: Sequence[str], separator: str) -> bool:
    """Whether the separator is nearly always followed by a space, as punctuation is."""
    text = "".join(lines)
    return separator == " " or text.count(separator + " ") > 0.9 * text.count(separator)


def _raw_fields(body: str, separator: str) -> list[str]:
    """A row's cells with their quotes and padding, cut where the csv module cuts."""
    if '"' not in body and separator != " ":
        return body.split(separator)
    pad, cut = (" \t", " \t") if separator == " " else (" ", re.escape(separator))
    body = body.rstrip(pad) if separator == " " else body
    return re.findall(rf'([{pad}]*+(?:"(?:[^"]|"")*+")?[^{cut}]*)[{cut}]', body + separator)
