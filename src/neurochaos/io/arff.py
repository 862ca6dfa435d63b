"""Weka's ARFF, dense or sparse. Comments and rows go back as they came."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.data.spelling import defuse
from neurochaos.io.table import Added, Block, Hints, Table, spell
from neurochaos.io.textfile import TextFile, split_end

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_FIELD = re.compile(rf"(\s*+(?:\d+\s+)?(?:{_QUOTED})?[^,]*),")
_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")


class ArffTable(Table):
    """The `source` of each block is its lines, and whether each is a row."""

    kind = "arff"
    description = "ARFF"

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__(path, hints)
        self.file = TextFile(path, hints.encoding)
        self.notes += self.file.notes
        self.preamble: list[str] = []
        self.declarations: list[int] = []  # where each column stands in the preamble
        names, kinds = [], []
        lines = chain.from_iterable(batch for batch, _ in self.file.batches())
        for line in islice(lines, 2 * limits.COLUMNS):
            if match := _ATTRIBUTE.match(_cut(line)[0]):
                self.declarations.append(len(self.preamble))
                names.append(_unquote(match[1]))
                kinds.append(match[2])
            self.preamble.append(line)
            if names and line.lstrip().lower().startswith("@data"):
                break
        else:
            raise ValueError(f"{path} is not ARFF: it needs @attribute lines and then @data.")
        if any(kind.lower().startswith("relational") for kind in kinds):
            raise ValueError(f"{path} has a relational attribute: flatten it to one row a case.")
        self.set_names(names)
        self.categorical = {i for i, kind in enumerate(kinds) if kind.startswith("{")}
        # What a sparse row means by leaving a column out.
        self.zeros = [_unquote(_fields(k[1:-1])[0]) if k.startswith("{") else "0" for k in kinds]

    def blocks(self) -> Iterator[Block]:
        width, seen = len(self.names), 0
        for lines, done in self.file.batches(limits.block_rows(width)):
            raw = lines[max(len(self.preamble) - seen, 0) :]
            seen += len(lines) - len(raw)
            bodies = [_cut(line)[0].strip() for line in raw]
            is_row = np.array(bodies, dtype=object) != ""
            numbers = seen + 1 + np.flatnonzero(is_row)
            rows = [self._cells(bodies[number - seen - 1], number) for number in numbers.tolist()]
            cells = np.array(rows, dtype=object).reshape(len(rows), width)
            seen += len(raw)
            widths = np.full(len(rows), width)
            yield Block(cells.T, numbers, widths, [], done, (raw, is_row))

    def _cells(self, body: str, line: int) -> list[str]:
        if body.startswith("{"):
            cells = self.zeros.copy()
            for entry in filter(str.strip, _fields(body[1:-1])):
                index, _, value = entry.strip().replace("\t", " ", 1).partition(" ")
                if not index.isdecimal() or int(index) >= len(cells) or not body.endswith("}"):
                    raise ValueError(f"Line {line} of {self.path} has a broken entry, {entry!r}.")
                cells[int(index)] = _unquote(value)
            return cells
        cells = list(map(_unquote, _fields(body)))
        if len(cells) != len(self.names):
            raise ValueError(
                f"Line {line} of {self.path} has {len(cells)} values for {len(self.names)} "
                "attributes: put commas between values, and ? for a missing one."
            )
        return cells

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.file.write(target, self._texts(answers, drop))

    def _texts(
        self, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> Iterator[str]:
        kept = [i for i in range(len(self.names)) if i not in drop]
        new_index = {old: new for new, old in enumerate(kept)}
        for number, (block, added) in enumerate(answers):
            if number == 0:
                yield self._preamble(added, drop)
            raw, is_row = block.source
            values = zip(*(spell(column, _quote, "?") for column in added.values()), strict=True)
            texts = list(raw)
            for i, new in zip(np.flatnonzero(is_row), values, strict=True):
                texts[i] = _extend(raw[i], new, new_index)
            yield "".join(texts)

    def _preamble(self, added: Added, drop: Collection[int]) -> str:
        lines, last = self.preamble.copy(), self.declarations[-1]
        newline = split_end(lines[last])[1]
        for column in drop:
            lines[self.declarations[column]] = ""
        for name, column in added.items():
            levels = [False, True] if pd.api.types.is_bool_dtype(column) else None
            levels = column.categories.tolist() if isinstance(column, pd.Categorical) else levels
            kind = "{" + ",".join(map(_quote, levels)) + "}" if levels else "numeric"
            kind = "string" if levels == [] else kind
            lines[last] += f"@attribute {_quote(name)} {kind}{newline}"
        return "".join(lines)


def _extend(line: str, new: tuple[str, ...], new_index: dict[int, int]) -> str:
    body, rest = _cut(line)
    if not body.lstrip().startswith("{"):
        kept = [field for i, field in enumerate(_fields(body)) if i in new_index]
        return ",".join([*kept, *new]) + rest
    entries = [entry.split(None, 1) for entry in _fields(body.strip()[1:-1]) if entry.strip()]
    kept = [f"{new_index[int(e[0])]} {e[-1]}" for e in entries if int(e[0]) in new_index]
    kept += [f"{index} {value}" for index, value in enumerate(new, len(new_index))]
    return "{" + ",".join(kept) + "}" + rest


def _cut(line: str) -> tuple[str, str]:
    """A line's content, and what follows it: a weight, a comment, the line end."""
    match = _COMMENT.match(line) if "%" in line else None
    body = (match[0] if match else line).rstrip()
    if body.endswith("}") and not body.lstrip().startswith("@"):
        body = _WEIGHT.sub("", body)
    return body, line[len(body) :]


def _fields(body: str) -> list[str]:
    return _FIELD.findall(body + ",") if "'" in body or '"' in body else body.split(",")


def _unquote(field: str) -> str:
    text = field.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        escapes = {"n": "\n", "r": "\r", "t": "\t"}
        return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), text[1:-1])
    return "" if text == "?" else text


def _quote(value: Any) -> str:
    text = defuse(value) if isinstance(value, str) else str(value).lower()
    return (
        text if re.fullmatch(r"[\w.+-]+", text) else "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"
    )
