"""Weka's ARFF, dense or sparse. Comments and rows go back as they came.

Values may be separated by commas or by white space, as in Weka. Nominal values that differ only in
case stay apart, and a nominal attribute gains any new label. A date is read by its declared
pattern.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.io.formats.text_file import TextFile, split_end
from neurochaos.io.table import Added, Block, Hints, Table, spell

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*)(.*)", re.IGNORECASE)
_NOMINAL = re.compile(rf"\{{((?:{_QUOTED}|[^}}])*+)")
_FIELD = re.compile(rf"(\s*+(?:\d+\s+)?(?:{_QUOTED})?[^,]*),")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")  # to Weka, commas and spaces are all the same
_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = re.compile(r"(?<=[^\s,])[\s,]*+\{\s*[\d.eE+-]+\s*\}$")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"
# Java's letters for the parts of a date, and Python's.
_DATE_CODES = dict(zip("yMdHkhmsSaZXzED", "YmdHHIMSfpzzZaj", strict=True))
_DATE_CODES |= {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}


@dataclass(frozen=True)
class Attribute:
    """A column as the file declares it."""

    line: int  # its position in the preamble
    start: str  # its declaration up to the type
    name: str
    datatype: str  # `nominal`, `numeric`, `date`, `string` or `relational`
    values: list[str]  # of a nominal attribute, or a date's pattern, with their quotes

    @classmethod
    def parse(cls, line: int, declaration: re.Match[str]) -> "Attribute":
        """From a match of `_ATTRIBUTE`."""
        start, name, rest = declaration.groups()
        if nominal := _NOMINAL.match(rest):
            values = _fields(nominal[1]) if "," in nominal[1] else _TOKEN.findall(nominal[1])
            return cls(line, start, _unquote(name), "nominal", values)
        datatype, *values = _TOKEN.findall(rest) or ["string"]
        is_numeric = datatype.lower().startswith(("numeric", "real", "integer"))
        return cls(
            line, start, _unquote(name), "numeric" if is_numeric else datatype.lower(), values
        )

    def holding(self, texts: Iterable[str]) -> str | None:
        """The type that also holds these values, or None if the declared one does."""
        known = set(map(_unquote, self.values))
        new = [text for text in texts if text and text not in known]
        if self.datatype == "nominal" and new:
            return "{" + ",".join([*self.values, *map(_quote, new)]) + "}"
        fits = self.datatype == "string" or (
            self.datatype == "numeric" and all(map(_NUMBER.fullmatch, new))
        )
        return "string" if new and not fits else None


class ArffTable(Table):
    """The `source` of each block is its lines, and whether each is a row."""

    kind = "arff"
    description = "ARFF"

    def __init__(self, path: Path, hints: Hints, file: TextFile) -> None:
        super().__init__(path, hints)
        self.file = file
        self.notes += self.file.notes
        self.preamble: list[str] = []
        self.attributes: list[Attribute] = []
        lines = chain.from_iterable(batch for batch, _ in self.file.batches())
        for line in islice(lines, 2 * limits.COLUMNS):
            if match := _ATTRIBUTE.match(_cut(line)[0]):
                self.attributes.append(Attribute.parse(len(self.preamble), match))
            self.preamble.append(line)
            if self.attributes and line.lstrip().lower().startswith("@data"):
                break
        else:
            raise ValueError(f"{path} is not ARFF: it needs @attribute lines and then @data.")
        datatypes = [attribute.datatype for attribute in self.attributes]
        if "relational" in datatypes:
            raise ValueError(f"{path} has a relational attribute: flatten it to one row a case.")
        self.set_names([attribute.name for attribute in self.attributes])
        self.categorical = {i for i, datatype in enumerate(datatypes) if datatype == "nominal"}
        # What a sparse row means by leaving a column out.
        self.zeros = [
            _unquote("".join(attribute.values[:1])) if attribute.datatype == "nominal" else "0"
            for attribute in self.attributes
        ]

    def blocks(self) -> Iterator[Block]:
        width, seen = len(self.names), 0
        for lines, done in self.file.batches(limits.block_rows(width)):
            raw = lines[max(len(self.preamble) - seen, 0) :]
            seen += len(lines) - len(raw)
            bodies = [_cut(line)[0].strip() for line in raw]
            is_row = np.array(bodies, dtype=object) != ""
            numbers = seen + 1 + np.flatnonzero(is_row)
            rows = [self._cells(bodies[number - seen - 1], number) for number in numbers.tolist()]
            cells = np.array(rows, dtype=object).reshape(len(rows), width).T
            columns = [self._typed(i, column, numbers) for i, column in enumerate(cells)]
            seen += len(raw)
            yield Block(columns, numbers, np.full(len(rows), width), [], done, (raw, is_row))

    def _cells(self, body: str, line: int) -> list[str]:
        if body.startswith("{"):
            cells = self.zeros.copy()
            for index, value in _entries(body):
                if not index.isdecimal() or int(index) >= len(cells) or not body.endswith("}"):
                    raise ValueError(f"Line {line} of {self.path} has a broken entry, {index!r}.")
                cells[int(index)] = _unquote(value)
            return cells
        cells = list(map(_unquote, _dense_fields(body, len(self.names))))
        if len(cells) != len(self.names):
            raise ValueError(
                f"Line {line} of {self.path} has {len(cells)} values for {len(self.names)} "
                "attributes: put commas between values, and ? for a missing one."
            )
        return cells

    def _typed(self, position: int, cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """A column in its declared type."""
        attribute = self.attributes[position]
        if attribute.datatype == "numeric":
            try:
                return np.where(cells == "", "nan", cells).astype(float)
            except ValueError:
                values = pd.to_numeric(cells, errors="coerce")
        elif attribute.datatype == "date":
            pattern = _date_format(_unquote(" ".join(attribute.values)) or _ISO_DATE)
            times = pd.to_datetime(cells, format=pattern, errors="coerce", utc=True)
            values = times.tz_localize(None).to_numpy()
        else:
            return cells
        if len(unread := np.flatnonzero(pd.isna(values) & (cells != ""))):
            row = unread[0]
            raise ValueError(
                f"Line {lines[row]} of {self.path} has {cells[row]!r} for the {attribute.datatype} "
                f"attribute {attribute.name!r}: correct it, or write ? if it is missing."
            )
        return values

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        typed: dict[int, dict[str, None]] = {}
        # The rows wait in a spool, because the preamble above them must declare every new label.
        with SpooledTemporaryFile(1 << 26, "w+", encoding="utf-8", newline="") as spool:
            for block, added in answers:
                spool.writelines(self._lines(block, added, drop))
                for (_, column), text in block.edits.items():
                    typed.setdefault(column, {})[text] = None
            spool.seek(0)
            rows = iter(lambda: spool.read(1 << 20), "")
            self.file.write(target, chain([self._preamble(added, drop, typed)], rows))

    def _lines(self, block: Block, added: Added, drop: Collection[int]) -> list[str]:
        kept = [i for i in range(len(self.names)) if i not in drop]
        new_index = {old: new for new, old in enumerate(kept)}
        raw, is_row = block.source
        lines, edits = list(raw), block.edits_by_record(is_row)
        columns = [spell(column, _quote, "?").tolist() for column in added.values()]
        for i, *new in zip(np.flatnonzero(is_row).tolist(), *columns, strict=True):
            body, rest = _cut(raw[i])
            typed = {at: _quote(text) if text else "?" for at, text in edits.get(i, {}).items()}
            if body.lstrip().startswith("{"):
                old = {int(index): value for index, value in _entries(body.strip())} | typed
                entries = [(new_index[at], old[at]) for at in sorted(old) if at in new_index]
                entries += enumerate(new, len(kept))
                lines[i] = "{" + ",".join(f"{at} {value}" for at, value in entries) + "}" + rest
            else:
                fields = _dense_fields(body, len(self.names))
                lines[i] = ",".join([typed.get(at, fields[at]) for at in kept] + new) + rest
        return lines

    def _preamble(
        self, added: Added, drop: Collection[int], typed: dict[int, dict[str, None]]
    ) -> str:
        lines, last = self.preamble.copy(), self.attributes[-1].line
        newline = split_end(lines[last])[1]
        for column, texts in typed.items():
            attribute = self.attributes[column]
            if datatype := attribute.holding(texts):
                comment = _cut(lines[attribute.line])[1]
                lines[attribute.line] = f"{attribute.start.rstrip()} {datatype}{comment}"
        for column in drop:
            lines[self.attributes[column].line] = ""
        for name, values in added.items():
            lines[last] += f"@attribute {_quote(name)} {_declared_type(values)}{newline}"
        return "".join(lines)


def _declared_type(column: Any) -> str:
    if pd.api.types.is_bool_dtype(column):
        return "{false,true}"
    if isinstance(column, pd.Categorical) and len(column.categories):
        return "{" + ",".join(map(_quote, column.categories)) + "}"
    return "numeric" if pd.api.types.is_numeric_dtype(column) else "string"


def _date_format(pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        code = _DATE_CODES.get(match[0]) or _DATE_CODES.get(match[0][0])
        return f"%{code}" if code else match[0].strip("'")

    return re.sub(r"'[^']*'|([a-zA-Z])\1*", translate, pattern)


def _cut(line: str) -> tuple[str, str]:
    """A line's content, and what follows it: a weight, a comment, the line end."""
    match = _COMMENT.match(line) if "%" in line else None
    body = (match[0] if match else line).rstrip()
    if body.endswith("}") and not body.lstrip().startswith("@"):
        body = _WEIGHT.sub("", body)
    return body, line[len(body) :]


def _dense_fields(body: str, width: int) -> list[str]:
    """Cut at commas if that fits, as some programs leave a value with spaces unquoted."""
    fields = _fields(body)
    return fields if len(fields) == width else _TOKEN.findall(body)


def _fields(body: str) -> list[str]:
    return _FIELD.findall(body + ",") if "'" in body or '"' in body else body.split(",")


def _entries(body: str) -> list[tuple[str, str]]:
    """The index and the value of each entry of a sparse row."""
    tokens = _TOKEN.findall(body[1:-1])
    if len(tokens) % 2:
        return [(body, "")]
    return list(zip(tokens[::2], tokens[1::2], strict=True))


def _unquote(field: str) -> str:
    text = field.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])
    return "" if text == "?" else text


def _quote(value: Any) -> str:
    text = value if isinstance(value, str) else str(value).lower()
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    text = re.sub(r"['\\]", r"\\\g<0>", text)
    for letter, character in _ESCAPES.items():
        text = text.replace(character, "\\" + letter)
    return f"'{text}'"
