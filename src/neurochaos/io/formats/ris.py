"""RIS, the references that databases and reference managers export. Lines go back as they came."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import counted
from neurochaos.data.cells import objects
from neurochaos.io.formats import ris_record
from neurochaos.io.formats.field_order import FieldOrder
from neurochaos.io.formats.ris_record import (
    CLEARED,
    KEYWORD,
    LABEL,
    NOTE,
    TEXT_TAGS,
    NotedCell,
    RisRecord,
)
from neurochaos.io.formats.text_file import ParsedOnce, TextFile
from neurochaos.io.table import Added, Block, Hints, Table, spell

_BATCH_LINES = 20_000
_TEXT_TAGS = [tag for tags in TEXT_TAGS.values() for tag in tags]
# Files that were joined have a byte order mark inside, and may have no line end before it.
_START = r"TY  ?-(?![^ \t\r\n])"
_END = rf"ER  ?-[ \t\ufeff]*(?=[\r\n]|\Z|{_START})"
_BORDER = re.compile(rf"\n[ \t\ufeff]*(?:(?P<start>{_START})|{_END})")
_JOINED_START = re.compile(_START)
_STRAY_TEXT = re.compile(rf"\n(?:{'|'.join(_TEXT_TAGS)})  - ")
_NO_CELL = NotedCell(NOTE, "")


@dataclass
class _Stretch:
    """Part of a file: records, and the text before each and after the last, with the `ER` lines."""

    records: list[RisRecord] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    between: list[str] = field(default_factory=list)
    done: float = 1.0


class RisTable(Table):
    """The columns are the title, the abstract, the other tags, and the cells that we noted.

    Any record may bring a new tag, so opening the table reads the whole file. The `source` of
    each block is a `_Stretch`.
    """

    kind = "ris"
    description = "RIS"

    def __init__(self, path: Path, hints: Hints, file: TextFile) -> None:
        super().__init__(path, hints)
        self.file = file
        self.notes += file.notes
        self._stretches = ParsedOnce(file, self._parse)
        tags, noted = set[str](), FieldOrder()
        self._has_votes = self._uses_asreview = False
        disputed, self._repeated = 0, {KEYWORD}
        for stretch in self._stretches:
            for record in stretch.records:
                tags.update(record.fields)
                if hints.label and len(record.fields.get(hints.label, ())) > 1:
                    self._repeated.add(hints.label)
                noted.add(record.noted)
                if votes := record.votes():
                    self._has_votes = True
                    self._uses_asreview = self._uses_asreview or record.uses_asreview()
                    disputed += len(votes) > 1 and not record.noted_cell(LABEL)
        if not tags:
            raise ValueError(f"{path} has no RIS records, which start with a line `TY  - `.")
        self._noted = list(dict.fromkeys([LABEL, *noted] if self._has_votes else noted))
        # Our notes bring these two tags, and the output must have the columns of the input.
        self._tags = sorted((tags | {KEYWORD, NOTE}) - {*_TEXT_TAGS, *self._noted})
        self._keys = [*TEXT_TAGS, *self._tags, *self._noted]
        self.set_names(self._keys)
        self.declared_texts = range(len(TEXT_TAGS))
        self.declared_label = self._keys.index(LABEL) if LABEL in self._noted else None
        self.unused = dict.fromkeys(map(self._keys.index, self._tags), "bookkeeping")
        if disputed:
            self.notes.append(
                f"The reviewers disagree on {counted(disputed, 'record')}, taken as unlabelled."
            )

    def _parse(self) -> Iterator[_Stretch]:
        """The file, cut after whole records."""
        rest, line = "", 1
        for lines, done in self.file.batches(_BATCH_LINES):
            text = rest + "".join(lines)
            stretch, taken, start = _Stretch(done=done), 0, None
            for border in _BORDER.finditer(ris_record.searchable(text)):
                if border["start"] and start is None:
                    start = border.start("start") - 1
                    continue
                end = border.start()
                is_taken = end == 0 and line > 1  # the `ER` of the record before this batch
                if start is not None and not border["start"]:
                    line = self._take(stretch, text[taken:start], text[start:end], line)
                elif not is_taken:
                    place = line + _line_ends(text[taken : end if start is None else start])
                    raise self._broken(place, "ER" if border["start"] else "TY")
                taken = end
                after = border.end() - 1
                start = after if _JOINED_START.match(text, after) else None
            rest = text[taken:]
            if done < 1:
                what, cure = "characters in a record", f"look for a missing `ER` after line {line}"
                limits.check_limit(len(rest), limits.LINE_CHARACTERS, what, cure)
            elif start is not None:
                raise self._broken(line + _line_ends(text[taken:start]), "ER")
            else:
                self._refuse_stray_text(rest, line)
            stretch.between.append(rest if done == 1 else "")
            yield stretch

    def _take(self, stretch: _Stretch, before: str, text: str, line: int) -> int:
        """Add a record and the text before it, which starts on `line`. Return the next line."""
        self._refuse_stray_text(before, line)
        line += _line_ends(before)
        record = RisRecord(text)
        if record.contradicted:
            raise ValueError(
                f"The record on line {line} of {self.path} has two values for "
                f"{record.contradicted!r}: remove one of those keywords or notes."
            )
        stretch.between.append(before)
        stretch.records.append(record)
        stretch.lines.append(line)
        return line + _line_ends(text)

    def _refuse_stray_text(self, between: str, line: int) -> None:
        """Databases put links and numbers between records, but a title there would be missed."""
        if stray := _STRAY_TEXT.search(ris_record.searchable(between)):
            raise self._broken(line + _line_ends(between[: stray.start()]), "TY")

    def _broken(self, line: int, lacking: str) -> ValueError:
        place = "start" if lacking == "TY" else "end"
        return ValueError(
            f"The record at line {line} of {self.path} does not {place} with a line "
            f"`{lacking}  - `: mend it, or export the file again if it was cut short."
        )

    def blocks(self) -> Iterator[Block]:
        readers = [RisRecord.text_cell] * len(TEXT_TAGS) + [RisRecord.tag_cell] * len(self._tags)
        readers += [RisRecord.noted_cell] * len(self._noted)
        for stretch in self._stretches:
            columns = [
                objects([read(record, key) for record in stretch.records])
                for read, key in zip(readers, self._keys, strict=True)
            ]
            lines = np.array(stretch.lines, dtype=int)
            yield Block(
                columns, lines, np.full(len(lines), len(columns)), [], stretch.done, stretch
            )

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        self.file.write(target, self._texts(answers, {self._keys[column] for column in drop}))

    def _texts(self, answers: Iterable[tuple[Block, Added]], dropped: set[str]) -> Iterator[str]:
        kept = [name for name in self._noted if name not in dropped]
        is_first = True
        for block, added in answers:
            stretch, texts = block.source, []
            edits = block.edits_by_record(np.ones(len(block), dtype=bool))
            columns = {name: _noted_cells(column) for name, column in added.items()}
            for row, record in enumerate(stretch.records):
                newline = "\r\n" if record.text.endswith("\r\n") else record.text[-1]
                text = ris_record.without_noted(record.text)
                cells = {name: record.noted.get(name, _NO_CELL) for name in kept}
                for column, value in edits.get(row, {}).items():
                    text = self._edited(text, cells, self._keys[column], value, newline)
                cells |= {name: column[row] for name, column in columns.items()}
                # The first record lists empty cells too, so that every column is read back.
                cells = {name: cell for name, cell in cells.items() if cell.text or is_first}
                if self._has_votes and cells.get(LABEL) == _NO_CELL:
                    del cells[LABEL]
                texts += [stretch.between[row], text, ris_record.noted_lines(cells, newline)]
                is_first = False
            yield "".join([*texts, stretch.between[-1]])

    def _edited(
        self, text: str, cells: dict[str, NotedCell], key: str, value: str, newline: str
    ) -> str:
        """The record's text with a new label, unless that belongs among our `cells`."""
        if key not in self._noted:
            values = value.split("; ") if key in self._repeated else [value]
            return ris_record.with_field(text, TEXT_TAGS.get(key, (key,)), values, newline)
        if key == LABEL and self._uses_asreview:
            text = ris_record.with_asreview_label(text, value, newline)
        decided = RisRecord(text).decision() if key == LABEL else ""
        cells[key] = _NO_CELL if value == decided else NotedCell(KEYWORD, value or CLEARED)
        return text


def _noted_cells(column: Any) -> list[NotedCell]:
    """Classes are keywords, by which programs can filter. Numbers would swamp those."""
    tags = spell(column, lambda value: KEYWORD if isinstance(value, str) else NOTE, NOTE)
    texts = spell(column, lambda value: value if isinstance(value, str) else json.dumps(value), "")
    return list(map(NotedCell, tags.tolist(), texts.tolist()))


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
