"""The one rule: a cell that differs from our record of it is an edit.

A spreadsheet's respelling of dates, numbers or classes such as `01` is no edit. Nor is another
order of a cell's tags, or the answers that find and replace renames along with a class or a tag. In
a file of which there is no record, the label column counts. Answers that were typed over count
there only if the model that wrote them is at hand: the saved one, or that of the file's own labels.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurochaos.project.cell_hashes import is_respelling
from neurochaos.project.ledger import FileEntry
from neurochaos.project.records import FileRecord, WrittenAnswers


class Edit(NamedTuple):
    """What a person made of one row's label, with "" for clearing it."""

    column: str
    row: int  # its id
    label: str
    is_answer: bool = False  # whether it was typed over an answer
    was: str = ""  # what the cell held


# The names in a cell. Two cells that have the same mean the same.
Names = Callable[[str], frozenset[str]]


def one_class(text: str) -> frozenset[str]:
    return frozenset([text])


@dataclass(frozen=True, eq=False)
class Original:
    """What an output held when it was written. Its answers are in the order of its `record`."""

    record: FileRecord
    answers: WrittenAnswers

    def answers_of(self, ids: np.ndarray, typed: Mapping[int, str]) -> np.ndarray:
        """These rows' answers as written, or as `typed` since. A row that it lacked has ""."""
        if self.answers.predicted is None:
            return np.full(len(ids), "", dtype=object)
        answers = np.append(self.answers.predicted, "")[self.record.positions(ids)]
        for row in np.flatnonzero(np.isin(ids, list(typed))).tolist():
            answers[row] = typed[ids[row]]
        return answers

    def count_changes(self, ids: np.ndarray, now: WrittenAnswers, is_same_file: bool) -> int | None:
        """How many answers differ in a file of these rows, or None if it stems from another run.

        It stems from this one if every row still has the mark that we gave it. If there are no
        marks to compare, only the file that we wrote this to does.
        """
        is_changed = np.zeros(len(ids), dtype=bool)
        if now.predicted is not None:
            is_changed = now.predicted != self.answers_of(ids, {})
        if now.marks is None or self.answers.marks is None:
            is_plain = is_same_file and now.mark_role in (None, self.answers.mark_role)
            return int(is_changed.sum()) if is_plain else None
        if now.mark_role != self.answers.mark_role:
            return None
        positions = self.record.positions(ids)
        is_compared = (positions >= 0) & ~np.isnan(now.marks)
        gaps = np.abs(now.marks - self.answers.marks[positions])
        is_equal = gaps <= _rounding_of(now.marks[is_compared])
        if now.predicted is not None:
            # Who corrects a row may also make its confidence 0, 1 or 100. Any other is a model's.
            is_compared &= is_equal | ((now.marks > 0) & (now.marks < 1))
        is_witnessed = is_compared.any() or (is_same_file and np.isnan(now.marks).all())
        return int(is_changed.sum()) if is_witnessed and is_equal[is_compared].all() else None


def _rounding_of(marks: np.ndarray) -> float:
    """We write three decimals, and a spreadsheet may have saved fewer."""
    for step in (0.1, 0.01):
        if np.allclose(marks / step, np.round(marks / step), atol=1e-3) and np.any(marks % 1):
            return step / 2 + 1e-5
    return 1e-5


@dataclass(frozen=True, eq=False)
class Base:
    """What to compare a file with: the `record` of how it last was, and the `original` output.

    Unless it `is_exact`, the file may be of another making, and an empty cell clears nothing.
    `entry` is the ledger's line that the file continues. For a copy, `sibling` is the record of
    the file that it was made from, whose edits it may share.
    """

    record: FileRecord
    original: Original | None = None
    is_exact: bool = False
    entry: FileEntry | None = None
    sibling: FileRecord | None = None


def file_edits(
    now: FileRecord,
    answers: WrittenAnswers,
    base: Base,
    moved: Mapping[int, int],
    names_in: Callable[[str], Names],
) -> list[Edit]:
    """A file's edits. Its record `now` is completed with what only its base still knows.

    A `moved` row's path named the row with the other id, whose cell it may still have.
    `names_in` says how to compare the cells of a label column.
    """
    edits, old_labels = [], base.record.labels
    for column, cells in now.labels.items():
        old = {
            row: text for row, text in old_labels.get(column, {}).items() if text not in now.blanks
        }
        is_present = dict(zip(old, now.positions(list(old)) >= 0, strict=True))
        pairs = ((old[row], text) for row, text in cells.items() if row in old)
        respelled = _respellings(pairs, set(cells.values()))
        cells |= {row: respelled[text] for row, text in cells.items() if text in respelled}
        names = names_in(column)
        shared = base.sibling.labels.get(column, old) if base.sibling else old
        for row in dict.fromkeys([*cells, *(row for row in old if is_present[row])]):
            text, was = cells.get(row, ""), old.get(row, "")
            known = (was, shared.get(row, ""), old.get(moved.get(row, row), ""))
            is_old = text in known or names(text) in map(names, known)
            if not is_old and (text or base.is_exact):
                edits.append(Edit(column, row, text, was=was))
        cells |= {row: text for row, text in old.items() if not is_present[row]}
    now.labels = old_labels | now.labels
    if base.original is None or answers.predicted is None or now.answered is None:
        now.typed = base.record.typed
        return edits

    in_labels = {edit.row: edit.label for edit in edits if edit.column == now.answered}
    names = names_in(now.answered)
    renamed = _renamed_classes(old_labels.get(now.answered, {}), in_labels, names)
    for row, text, was in _answer_edits(now, answers.predicted, base, renamed, names):
        if text or row not in in_labels:  # of a row's two cells, one that is filled beats the other
            edits.append(Edit(now.answered, row, text, True, was))
    filled = {(edit.column, edit.row) for edit in edits if edit.label}
    return [edit for edit in edits if edit.label or (edit.column, edit.row) not in filled]


def _answer_edits(
    now: FileRecord, new: np.ndarray, base: Base, renamed: Mapping[str, str], names: Names
) -> list[tuple[int, str, str]]:
    """The answers that were typed over since the base, with "" for a typed one that was emptied.

    Each comes as its row's id, its text and the text that it had.
    A class that was `renamed` in every cell, as by find and replace, has not been typed over.
    """
    ids, typed, original = now.row_ids(), base.record.typed, base.original
    assert original is not None
    written, old = original.answers_of(ids, {}), original.answers_of(ids, typed)
    changed = np.flatnonzero((new != old) & (original.record.positions(ids) >= 0)).tolist()
    present = set(new.tolist())
    respelled = _respellings(((old[at], new[at]) for at in changed), present)
    in_use = frozenset[str]().union(*map(names, present)) if renamed else frozenset()
    renamed = {name: other for name, other in renamed.items() if name not in in_use}
    now.typed, edits = dict(typed), []
    shared = base.sibling.typed if base.sibling else {}
    for at in changed:
        row, text = int(ids[at]), respelled.get(new[at], new[at])
        known = [names(old[at]), names(shared.get(row, old[at]))]
        known.append(frozenset(renamed.get(name, name) for name in known[0]))
        if names(text) not in known and (text or row in typed):
            edits.append((row, text, old[at]))
        if text in ("", written[at]):
            now.typed.pop(row, None)
        else:
            now.typed[row] = text
    return edits


def _respellings(pairs: Iterable[tuple[str, str]], present: Collection[str]) -> dict[str, str]:
    """Of these (old, new) cells, those that a spreadsheet has changed, as {new: old}.

    It changes every cell that is spelled the old way, so none of them is still `present`.
    """
    changed = {(old, new) for old, new in pairs if old not in present}
    return {new: old for old, new in sorted(changed) if is_respelling(old, new)}


def _renamed_classes(
    old: Mapping[int, str], edits: Mapping[int, str], names: Names
) -> dict[str, str]:
    """The classes or tags whose every label has been changed to one other name."""
    always: dict[str, frozenset[str]] = {}  # what all the rows that had a name now have
    gained: dict[str, set[str]] = defaultdict(set)
    kept: set[str] = set()
    for row, text in old.items() if edits else ():
        before, after = names(text), names(edits.get(row, text))
        kept |= before & after
        for name in before - after:
            always[name] = always.get(name, after) & after
            gained[name] |= after - before
    outcomes = {name: always[name] & gained[name] for name in always.keys() - kept}
    return {name: min(new) for name, new in outcomes.items() if len(new) == 1}
