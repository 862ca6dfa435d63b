"""A table with a yes-and-no column for each tag, presented as if one column listed the tags.

The ledger then needs no second way to know labels and answers.
"""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from neurochaos.data.cells import as_text, distinct, objects
from neurochaos.data.labels import UNLABELLED
from neurochaos.data.tag_marks import Marks, TagColumns, read_mark
from neurochaos.data.tags import YES
from neurochaos.io.plain_lines import ChosenColumns, LazyColumns
from neurochaos.io.table import Added, Block, Table

Answered = Iterable[tuple[Block, Added]]
_ANSWER = "{}_predicted".format


class TagColumnsTable(Table):
    """The columns of `stored`, then one with each row's tags, and one with its answers.

    The columns of the answers are hidden. `labelled` and `answered` have the stored position of
    each tag's column and of its answers. `tags` are those of the `group` that get answers now.
    The `source` of each block is the stored block.
    """

    def __init__(self, stored: Table, group: TagColumns) -> None:
        super().__init__(stored.path, stored.hints)
        self.stored, self.group, self.tags = stored, group, group.columns
        self.kind, self.place, self.description = stored.kind, stored.place, stored.description
        self.notes, self.has_header = stored.notes, stored.has_header
        self.labelled = {t: at for t in group.columns if (at := stored.find(t)) is not None}
        self.answered = {
            tag: at
            for tag in group.columns
            if (at := stored.find(_ANSWER(tag))) is not None
            and holds_marks(stored.head.columns[at], tag, 0.5)
        }
        self._shown = [at for at in range(len(stored.names)) if at not in self.answered.values()]
        self.names = [stored.names[at] for at in self._shown]
        self.names += [group.name] * bool(self.labelled) + [_ANSWER(group.name)] * bool(
            self.answered
        )

        places = {at: place for place, at in enumerate(self._shown)}
        self.unused = {places[at]: why for at, why in stored.unused.items() if at in places}
        self.categorical, self.declared_texts, self.unnamed = (
            {places[at] for at in positions if at in places}
            for positions in (stored.categorical, stored.declared_texts, stored.unnamed)
        )
        self.declared_label = len(self._shown) if self.labelled else None
        own = [*(stored.names[at] for at in self.labelled.values()), group.name]
        self.tag_parts = {**stored.tag_parts, **dict.fromkeys(own, group.name)}
        if group.yes is None:
            self.group = group.shown_by(self._filled_rows())

    def over(self, stored: Table) -> Self:
        """The same view of a part of the stored table."""
        table = copy.copy(self)
        table.stored = stored
        return table

    @cached_property
    def marks(self) -> list[str | None]:
        shown = [self.stored.marks[at] for at in self._shown]
        return shown + [None] * (len(self.names) - len(shown))

    def _filled_rows(self) -> Iterator[dict[str, str]]:
        for block in self.stored.blocks() if self.labelled else ():
            cells = {tag: as_text(block.columns[at]) for tag, at in self.labelled.items()}
            for row in np.flatnonzero(
                (self._codes(block, self.labelled) != UNLABELLED).any(axis=1)
            ):
                yield {tag: column[row] for tag, column in cells.items() if column[row]}

    def blocks(self) -> Iterator[Block]:
        for block in self.stored.blocks():
            more = []
            if self.labelled:
                more.append(self._texts(block, self.labelled, are_answers=False))
            if self.answered:
                more.append(self._texts(block, self.answered, are_answers=True))
            columns: Sequence[np.ndarray]
            if isinstance(block.columns, LazyColumns):
                columns = ChosenColumns(block.columns, self._shown, more)
            else:
                columns = [*(block.columns[at] for at in self._shown), *more]
            yield replace(block, columns=columns, source=block)

    def _codes(self, block: Block, positions: Mapping[str, int]) -> np.ndarray:
        """The marks (rows, tags) in these stored columns, coded as in `Tags`."""
        codes = np.empty((len(block), len(positions)), np.int8)
        for place, (tag, at) in enumerate(positions.items()):
            numbers, cells = distinct(block.columns[at])
            marks: list[int] = []
            for number, cell in enumerate(cells):
                try:
                    marks.append(UNLABELLED if (mark := read_mark(cell, tag)) is None else mark)
                except ValueError as error:
                    line = block.lines[np.argmax(numbers == number)]
                    raise ValueError(
                        f"In {self.stored.names[at]!r} on {self.place} {line} of {self.path}, "
                        f"{error}: a column of tags takes 1 and 0, yes and no, or ticks such as x."
                    ) from None
            codes[:, place] = np.array(marks, np.int8)[numbers]
        return codes

    def _texts(self, block: Block, positions: Mapping[str, int], are_answers: bool) -> np.ndarray:
        codes, group = self._codes(block, positions), self.group
        rows = codes.view(f"V{len(positions)}").ravel()
        _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
        texts = []
        for row in codes[firsts].tolist():
            marks = {t: c == YES for t, c in zip(positions, row, strict=True) if c != UNLABELLED}
            is_whole = are_answers and len(marks) == len(positions)
            texts.append(group.list_of(marks) if is_whole else group.text_of(marks))
        cells = objects(texts)[places]
        if are_answers and group.is_ticked:  # no tick is an answer too, if the row got one
            at = self.stored.find(f"{group.name}_confidence")
            got_one = True if at is None else as_text(block.columns[at]) != ""
            cells[(cells == "") & got_one] = group.list_of({})
        return cells

    def write(self, target: Path | None, answers: Answered, drop: Collection[int]) -> None:
        self.stored.write(target, *self.as_stored(answers, drop))

    def as_stored(self, answers: Answered, drop: Collection[int]) -> tuple[Answered, list[int]]:
        """The arguments of `write` for the stored table."""
        dropped = [self._shown[at] for at in drop if at < len(self._shown)]
        if self.find(_ANSWER(self.group.name)) in drop:
            dropped += self.answered.values()
        return (self._stored_block(*answer) for answer in answers), dropped

    def _stored_block(self, block: Block, added: Added) -> tuple[Block, Added]:
        group, n_shown, columns = self.group, len(self._shown), {}
        edits = {
            (r, self._shown[at]): text for (r, at), text in block.edits.items() if at < n_shown
        }
        if self.labelled:
            lacking = [tag for tag in group.columns if tag not in self.labelled]
            new = {tag: np.full(len(block), None) for tag in lacking}
            labels = {row: text for (row, at), text in block.edits.items() if at == n_shown}
            old = self._codes(block.source, self.labelled) if labels else None
            for row, text in labels.items():
                assert old is not None
                was = dict(zip(self.labelled, old[row].tolist(), strict=True))
                for tag, cell in self._changed_cells(was, group.marks_of(text)).items():
                    if tag in new:
                        new[tag][row] = cell or None
                    else:
                        edits[row, self.labelled[tag]] = cell
            columns = {tag: self._column(tag, cells, False) for tag, cells in new.items()}
        for name, column in added.items():
            if name in (group.name, _ANSWER(group.name)):
                columns |= self._spread(column, are_answers=name != group.name)
            else:
                columns[name] = column
        return replace(block.source, edits=edits), columns

    def _changed_cells(self, was: Mapping[str, int], marks: Marks) -> dict[str, str]:
        """The cells to write, for a row with the codes `was` to have these marks."""
        group, cells = self.group, {}
        for tag in group.columns:
            mark, code = marks.get(tag), was.get(tag, UNLABELLED)
            cell = group.cell(tag, mark)
            if code != (UNLABELLED if mark is None else mark) and (cell or code != UNLABELLED):
                cells[tag] = cell
        if group.is_ticked and marks and not any(marks.values()) and 0 not in was.values():
            cells[next(iter(was), group.columns[0])] = "-"  # a row of blanks would have no label
        return cells

    def _spread(self, texts: Any, are_answers: bool) -> Added:
        """A column of labels or answers as a column for each tag."""
        group, rows = self.group, []
        for marks in map(group.marks_of, texts.categories):
            if are_answers:
                rows.append({tag: group.cell(tag, mark) for tag, mark in marks.items()})
            else:
                rows.append(self._changed_cells({}, marks))
        return {
            _ANSWER(tag) if are_answers else tag: self._column(
                tag,
                objects([*(row.get(tag) or None for row in rows), None])[texts.codes],
                are_answers,
            )
            for tag in (self.tags if are_answers else group.columns)
        }

    def _column(self, tag: str, cells: np.ndarray, are_answers: bool) -> pd.Categorical:
        """Every block gets the same categories, from which a format takes the column's type."""
        no = self.group.no or "-" * (not are_answers)
        return pd.Categorical(cells, [self.group.cell(tag, True), *filter(None, [no])])


def holds_marks(column: np.ndarray, tag: str, share: float = 1.0) -> bool:
    """Whether at least this share of a column's cells says yes, no or nothing."""
    codes, cells = distinct(column)
    is_mark = np.ones(len(cells), dtype=bool)
    for code, cell in enumerate(cells):
        try:
            read_mark(cell, tag)
        except ValueError:
            is_mark[code] = False
            if share == 1:
                return False
    return bool(is_mark[codes].mean() >= share)


def tag_views(table: Table) -> dict[str, TagColumnsTable]:
    """The views that make up a table, by the name of their label column, the innermost first."""
    if not isinstance(table, TagColumnsTable):
        return {}
    return tag_views(table.stored) | {table.group.name: table}
