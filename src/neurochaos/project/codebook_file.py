"""Read the classes that `--classes` gives: a list of names, or a table of names and meanings.

A table's columns are found by names such as `class`, `label` or `code`, and `description` or
`definition`.
"""

import csv
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.cells import as_text
from neurochaos.data.spelling import is_missing, spelling_key_among, tidy, words
from neurochaos.io.formats.delimited import TextTable
from neurochaos.io.formats.endings import format_of_name
from neurochaos.io.formats.opening import open_table
from neurochaos.io.layout.grid import GridTable
from neurochaos.io.table import Hints

# What people call the column of names, the surest first.
_NAME_WORDS = words(
    "class classes tag tags label labels name names category categories topic topics theme themes "
    "intent klasse kategorie classe clase code codes"
)
_TEXT_WORDS = frozenset(
    words("description descriptions desc definition definitions meaning explanation")
    + words("beschreibung descripci\u00f3n")
)
_HEADER_ROWS = 10
_BULLET = re.compile(r"^[-*\u2022] ")


def codebook_path(text: str | None) -> Path | None:
    """The file that the option names, unless it lists the classes itself."""
    if not text:
        return None
    path = Path(text).expanduser() if text.startswith("~/") else Path(text)
    is_named_so = "," not in text and format_of_name(path) is not None
    # Unlike `Path.is_file`, this does not mind a list that is too long for a path.
    return path if is_named_so or os.path.isfile(path) else None  # noqa: PTH113


def read_classes(text: str) -> dict[str, str]:
    """Each class with its description, or with ""."""
    if path := codebook_path(text):
        return _checked(_pairs(_rows(path)), str(path))
    separator = next((mark for mark in ";|" if mark in text), ",")
    names = next(csv.reader([" ".join(text.split())], delimiter=separator, skipinitialspace=True))
    return _checked([(tidy(name), "") for name in names], "--classes")


def _rows(path: Path) -> list[list[str]]:
    """Every row that has a filled cell. A class with no description must not pass for a note."""
    table = open_table(path, Hints(header=0))
    if isinstance(table, TextTable):
        lines = [line for line in table.file.start(0) if line.strip()]
        is_prose = all(re.match(r"[^,;\t]+: ", line) for line in lines)
        if table.separator == " " or is_prose:
            table = TextTable(path, Hints(separator="\t", header=0))
    rows: list[list[str]] = [] if isinstance(table, GridTable) else [table.names]
    if isinstance(table, GridTable):
        parts = (records.cells() for records in table.records())
    else:
        parts = (np.transpose(list(map(as_text, b.columns))).tolist() for b in table.blocks())
    for part in parts:
        rows += [cells for row in part if any(cells := list(map(tidy, row)))]
        limits.check_limit(len(rows) - _HEADER_ROWS, limits.CLASSES, "classes", f"check {path}")
    return [row for row in rows if not re.fullmatch(r"sep=.?|```\w*", "".join(row))]


def _pairs(rows: list[list[str]]) -> list[tuple[str, str]]:
    left = min((next(at for at, cell in enumerate(row) if cell) for row in rows), default=0)
    rows = [row[left:] for row in rows]
    width = max((sum(map(bool, row)) for row in rows), default=0)
    for number, row in enumerate(rows[: _HEADER_ROWS if width > 1 else 1]):
        if columns := _header(row, is_first=number == 0 and width == 1):
            body = [cells for cells in rows[number + 1 :] if cells != row]
            return [_pair(cells, *columns, len(row)) for cells in body]
    return [_pair(row, 0, 1, 2) for row in rows]


def _header(row: Sequence[str], is_first: bool) -> tuple[int, int] | None:
    """The columns of the names and of the descriptions, if this row is their header."""
    cells = [words(cell) if len(words(cell)) <= 3 else [] for cell in row]
    text = next((at for at, cell in enumerate(cells) if _TEXT_WORDS.intersection(cell)), None)
    named = [
        at
        for word in _NAME_WORDS
        for at, cell in enumerate(cells)
        if cell[-1:] == [word] and at != text and (text is not None or {*cell} <= {*_NAME_WORDS})
    ]
    others = [at for at, cell in enumerate(row) if cell and at not in (text, *named[:1])]
    if text is not None and (named or others):
        return (named or others)[0], text
    if named and (is_first or (others and all(cells[at] for at in others))):
        return named[0], others[0] if len(others) == 1 else len(row)
    return None


def _pair(row: list[str], name: int, text: int, width: int) -> tuple[str, str]:
    row = row + [""] * (max(name, text) + 1 - len(row))
    # A last cell that was typed without quotes has been cut at its commas.
    description = ", ".join(filter(None, row[text:])) if text == width - 1 else row[text]
    if not description and ": " in row[name] and len(row) == 2:
        row[name], _, description = row[name].partition(": ")
    return _BULLET.sub("", row[name]), "" if is_missing(description) else description


def _checked(pairs: list[tuple[str, str]], origin: str) -> dict[str, str]:
    key, classes = spelling_key_among(name for name, _ in pairs), dict[str, tuple[str, str]]()
    for name, text in pairs:
        if not name and text:
            raise ValueError(f"In {origin}, the description {text[:40]!r} has no class: name it.")
        if len(name) > limits.CLASS_CHARACTERS:
            raise ValueError(
                f"{name[:40]!r} in {origin} is too long for the name of a class: give a table with "
                "the columns `class` and `description`."
            )
        first, known = classes.get(key(name), (name, ""))
        if known and text and known != text:
            raise ValueError(f"{origin} describes {name!r} twice: keep one of the two.")
        if name:
            classes[key(name)] = first, known or text
    if not classes:
        raise ValueError(f"{origin} names no class: list some, as in --classes billing,login.")
    limits.check_limit(len(classes), limits.CLASSES, "classes", f"check {origin}")
    return dict(classes.values())
